/** Messages that stay until they are dismissed. */
import { signal } from "@preact/signals";

export const notices = signal<string[]>([]);

export function notify(...messages: string[]): void {
  notices.value = [...new Set([...notices.value, ...messages])];
}

/** Run what the user asked for, and show why if it fails. */
export async function attempt(work: () => Promise<unknown>): Promise<boolean> {
  try {
    await work();
    return true;
  } catch (error) {
    notify((error as Error).message);
    return false;
  }
}
