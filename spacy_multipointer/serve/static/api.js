// Calls to the server.

/** A refusal or a failure. `status` is 0 if the server was not reached. */
export class CallError extends Error {
  constructor(message, status, position) {
    super(message);
    this.status = status;
    this.position = position;
  }
}

export async function call(name, fields = {}) {
  let response, text;
  try {
    response = await fetch(`api/${name}`, {
      method: "POST",
      headers: { "Content-Type": "application/json" },
      body: JSON.stringify(fields),
    });
    text = await response.text();
  } catch {
    throw new CallError("the server does not answer. Is `multipointer serve` still running?", 0);
  }
  const isJson = response.headers.get("Content-Type")?.startsWith("application/json");
  const reply = isJson ? JSON.parse(text) : { error: text };
  if (!response.ok) throw new CallError(reply.error, response.status, reply.position);
  return reply;
}

/** Returns a function that starts a task, and gives a test of whether it is still the latest. */
export function turns() {
  let latest = 0;
  return () => {
    const own = ++latest;
    return () => own === latest;
  };
}
