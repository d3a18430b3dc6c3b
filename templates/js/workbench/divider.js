const STORED = "heldout:editor-height";
const [LEAST, MOST, STEP] = [15, 80, 5]; // per cent of the desk

/** Dragging the handle, or the arrow keys on it, sets the editor's height. */
export function makeDivider(handle, editor, desk) {
  function resize(share) {
    handle.ariaValueNow = Math.round(Math.min(MOST, Math.max(LEAST, share)) * 10) / 10;
    editor.style.setProperty("--height", `${handle.ariaValueNow}%`);
  }
  const remember = () => localStorage.setItem(STORED, handle.ariaValueNow);

  handle.addEventListener("pointerdown", (event) => {
    event.preventDefault();
    handle.setPointerCapture(event.pointerId);
  });
  handle.addEventListener("pointermove", (event) => {
    if (!handle.hasPointerCapture(event.pointerId)) return;
    resize((100 * (event.clientY - editor.getBoundingClientRect().top)) / desk.clientHeight);
  });
  handle.addEventListener("pointerup", remember);
  handle.addEventListener("keydown", ({ key }) => {
    const change = { ArrowUp: -STEP, ArrowDown: STEP }[key];
    if (!change) return;
    resize(Number(handle.ariaValueNow) + change);
    remember();
  });
  resize(Number(localStorage.getItem(STORED) ?? handle.ariaValueNow));
}
