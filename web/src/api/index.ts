export * from "./editor";
export { ApiError, onSignedOut } from "./http";
export * from "./login";
export * from "./pages";
export type * from "./types";
