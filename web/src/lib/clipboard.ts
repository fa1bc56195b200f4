/** Tells whether the browser allowed it. Call it while handling a click or a key. */
export function copyText(text: string): Promise<boolean> {
  if (isSecureContext) {
    return navigator.clipboard.writeText(text).then(
      () => true,
      () => false,
    );
  }
  const fill = (event: ClipboardEvent) => {
    event.clipboardData?.setData("text/plain", text);
    event.preventDefault();
    event.stopImmediatePropagation();
  };
  document.addEventListener("copy", fill, true);
  // eslint-disable-next-line @typescript-eslint/no-deprecated -- Plain HTTP has no other way.
  const copied = document.execCommand("copy");
  document.removeEventListener("copy", fill, true);
  return Promise.resolve(copied);
}
