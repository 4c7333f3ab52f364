/** Messages above the view. */
import { effect, signal } from "@preact/signals";
import { route } from "./routes";

/** What came of adding or exporting files. It stays until it is dismissed, or more are added. */
export const notices = signal<string[]>([]);
/** Why the user's last wish failed. It goes with their next wish, or when they go elsewhere. */
export const refusal = signal("");
effect(() => {
  if (route.value) refusal.value = "";
});

export function notify(...messages: string[]): void {
  notices.value = [...new Set([...notices.value, ...messages])];
}

/** Run what the user asked for, and show why if it fails. */
export async function attempt(work: () => Promise<unknown>): Promise<boolean> {
  refusal.value = "";
  try {
    await work();
    return true;
  } catch (error) {
    refusal.value = (error as Error).message;
    return false;
  }
}
