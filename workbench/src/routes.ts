/** Where the user is. It stands in the address, so that Back and reloading work. */
import { signal } from "@preact/signals";

const current = () => new URL(location.hash.slice(1) || "/", location.origin);
export const route = signal(current());
addEventListener("hashchange", () => {
  route.value = current();
});

export function href(view: string, query: Record<string, string> = {}): string {
  const search = String(new URLSearchParams(query));
  return `#/${view}${search && "?"}${search}`;
}

/** Note a place within the view, without making it a step for Back. */
export function stay(view: string, query: Record<string, string>): void {
  if (current().pathname === `/${view}`) history.replaceState(null, "", href(view, query));
}

export function go(view: string, query: Record<string, string> = {}): void {
  location.hash = href(view, query);
}
