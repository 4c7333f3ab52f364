/** Such as "Ctrl+Shift+z". ⌘ counts as Ctrl, and a key without a Latin letter goes by its place. */
export function shortcut(event: KeyboardEvent): string {
  const isOtherScript = /^\P{ASCII}$/u.test(event.key) && event.code.startsWith("Key");
  const key = isOtherScript ? event.code.slice(3) : event.key;
  return [
    (event.ctrlKey || event.metaKey) && "Ctrl",
    event.altKey && "Alt",
    event.shiftKey && "Shift",
    key.length === 1 ? key.toLowerCase() : key,
  ]
    .filter(Boolean)
    .join("+");
}
