/** What a tab still knows after it is reloaded. */
import { effect, type Signal, signal } from "@preact/signals";

export function remembered<T>(name: string, initial: T): Signal<T> {
  const key = `hwr:${name}`;
  const value = signal<T>(JSON.parse(sessionStorage.getItem(key) ?? "null") ?? initial);
  effect(() => sessionStorage.setItem(key, JSON.stringify(value.value)));
  return value;
}
