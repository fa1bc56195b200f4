// Small choices that this browser remembers. A browser may refuse storage, and then forgets them.

const PREFIX = "foxtail.";

export function readPreference(name: string): string | null {
  try {
    return localStorage.getItem(PREFIX + name);
  } catch {
    return null;
  }
}

export function writePreference(name: string, value: string): void {
  try {
    localStorage.setItem(PREFIX + name, value);
  } catch {
    // The choice still holds until the page is left.
  }
}
