const COMMAND = /Mac|iPhone|iPad/.test(navigator.userAgent) ? "⌘" : "Ctrl";

export const RUN_KEYS = `${COMMAND}+Enter`;
export const RUN_ALL_KEYS = `${COMMAND}+Shift+Enter`;
