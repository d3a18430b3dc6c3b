const [LEAST, MOST, STEP] = [15, 80, 5]; // per cent of the desk

/** Dragging the handle, or the arrow keys on it, sets the editor's height. */
export function makeDivider(handle, editor, desk) {
  function resize(wanted) {
    editor.style.setProperty("--height", `${Math.min(MOST, Math.max(LEAST, wanted))}%`);
  }
  const share = () => (100 * editor.clientHeight) / desk.clientHeight;
  new ResizeObserver(() => (handle.ariaValueNow = Math.round(share()))).observe(editor);

  handle.addEventListener("pointerdown", (event) => {
    event.preventDefault();
    handle.setPointerCapture(event.pointerId);
  });
  handle.addEventListener("pointermove", (event) => {
    if (!handle.hasPointerCapture(event.pointerId)) return;
    resize((100 * (event.clientY - editor.getBoundingClientRect().top)) / desk.clientHeight);
  });
  handle.addEventListener("dblclick", () => editor.style.removeProperty("--height"));
  handle.addEventListener("keydown", ({ key }) => {
    const change = { ArrowUp: -STEP, ArrowDown: STEP }[key];
    if (change) resize(share() + change);
  });
}
