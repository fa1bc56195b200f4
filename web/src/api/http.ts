const ROOT = "/api/v1";

/** A request that the gateway refused or failed. An aborted one throws the browser's `AbortError`. */
export class ApiError extends Error {
  /** The HTTP status; 0 if the gateway could not be reached. */
  readonly status: number;
  readonly sqlState: string | null;

  constructor(status: number, message: string, sqlState: string | null = null) {
    super(message);
    this.name = "ApiError";
    this.status = status;
    this.sqlState = sqlState;
  }
}

export interface RequestOptions {
  /** Members that are undefined or empty are left out. */
  query?: object;
  body?: object;
  signal?: AbortSignal | undefined;
  /** Lets the request outlive the page. */
  keepalive?: boolean;
}

const signedOutListeners = new Set<() => void>();

/** Calls `listener` whenever a request finds the sign-in gone. Returns what undoes that. */
export function onSignedOut(listener: () => void): () => void {
  signedOutListeners.add(listener);
  return () => {
    signedOutListeners.delete(listener);
  };
}

/** A template tag for a path, which escapes what is put into it. */
export function path(parts: TemplateStringsArray, ...values: string[]): string {
  return String.raw(parts, ...values.map(encodeURIComponent));
}

function searchOf(query: object): string {
  const search = new URLSearchParams();
  for (const [name, value] of Object.entries(query)) {
    if (value !== undefined && value !== "") search.set(name, String(value));
  }
  return search.size > 0 ? `?${search.toString()}` : "";
}

// A proxy on the way may answer with something other than the gateway's JSON.
function errorOf(status: number, text: string): ApiError {
  try {
    const { message, sqlState } = JSON.parse(text) as { message?: unknown; sqlState?: unknown };
    if (typeof message === "string") {
      return new ApiError(status, message, typeof sqlState === "string" ? sqlState : null);
    }
  } catch {
    // The status says all that is known.
  }
  return new ApiError(status, `The gateway answered with HTTP status ${String(status)}`);
}

export const LOGIN_ROUTE = "/console/login";

export async function request<T = void>(
  method: "GET" | "POST" | "PUT" | "DELETE",
  route: string,
  { query = {}, body, signal, keepalive = false }: RequestOptions = {},
): Promise<T> {
  let response: Response;
  let text: string;
  try {
    response = await fetch(ROOT + route + searchOf(query), {
      method,
      // The gateway takes the cookie only with this header, which no other site can add.
      headers: { "X-Foxtail-Console": "1", ...(body && { "Content-Type": "application/json" }) },
      body: body ? JSON.stringify(body) : null,
      signal: signal ?? null,
      keepalive,
    });
    text = await response.text();
  } catch (error) {
    if (signal?.aborted) throw error;
    throw new ApiError(0, "The gateway cannot be reached");
  }
  if (response.ok) return (text === "" ? undefined : JSON.parse(text)) as T;
  if (response.status === 401 && route !== LOGIN_ROUTE) {
    for (const listener of signedOutListeners) listener();
  }
  throw errorOf(response.status, text);
}
