/** The server's refusal, or with status 0 its silence. The message is a sentence for the user. */
export class Refusal extends Error {
  constructor(status, message) {
    super(message);
    this.status = status;
  }

  /** The request may or may not have been taken. */
  get isUncertain() {
    return this.status === 0 || this.status >= 500;
  }
}

async function request(path, options) {
  let response, body;
  try {
    response = await fetch(`/api/v1${path}`, options);
    body = await response.json();
  } catch {
    if (response?.status === 413) throw new Refusal(413, "The code is too large.");
    throw new Refusal(0, "The server did not answer. Check your connection, and try again.");
  }
  if (!response.ok) throw new Refusal(response.status, body.detail);
  return body;
}

export const get = (path) => request(path);

export const post = (path, body = {}, headers = {}) =>
  request(path, {
    method: "POST",
    headers: { "content-type": "application/json", ...headers },
    body: JSON.stringify(body),
  });

/** Asks once for each path, unless the answer was a failure. */
export function getOnce(path) {
  if (!answers.has(path)) {
    const answer = get(path);
    answers.set(path, answer);
    answer.catch(() => answers.delete(path));
  }
  return answers.get(path);
}
const answers = new Map();
