/** Give the keyboard back to the line that is being edited, once the screen is drawn. */
export function refocus(): void {
  setTimeout(() => {
    const isTyping = document.activeElement?.matches("input:not([type=file]), textarea");
    if (isTyping || document.querySelector("dialog[open]")) return;
    const field = document.querySelector<HTMLElement>(":is(.line[aria-current=true], td) textarea");
    field?.focus({ preventScroll: true });
  });
}
