const RETRY_MS = 3000;

/**
 * Follows server-sent events until the function it returns is called.
 * A browser has six connections for a host, so a hidden tab gives its own up. Each of the server's
 * streams begins with the present state, so nothing is missed.
 */
export function follow(url, onEvent, onRefusal = () => {}) {
  let source, retry;

  function close() {
    source?.close();
    clearTimeout(retry);
  }

  function open() {
    close();
    if (document.hidden) return;
    source = new EventSource(url);
    source.onmessage = ({ data }) => onEvent(JSON.parse(data));
    source.onerror = () => {
      if (source.readyState !== EventSource.CLOSED) return; // it reconnects by itself
      retry = setTimeout(open, RETRY_MS);
      onRefusal();
    };
  }

  document.addEventListener("visibilitychange", open);
  open();
  return () => {
    document.removeEventListener("visibilitychange", open);
    close();
  };
}
