/** What the server says of the whole folder, kept up to date. */
import { computed, effect, signal } from "@preact/signals";
import { api, ask, own, type Refusal, type Schema } from "./api";

export const collection = signal<Schema["Collection"] | null>(null);
export const revision = computed(() => collection.value?.revision);
export const pageCount = computed(() =>
  Object.values(collection.value?.pages ?? {}).reduce((sum, count) => sum + count, 0),
);
/** Why the server cannot be reached. */
export const outage = signal("");
/** Whether hwr was started without a folder, and none has been chosen yet. */
export const needsFolder = signal(false);
/** Is written beside each line that this person checks. */
export const person = signal(localStorage.getItem("hwr:person") ?? "");
effect(() => localStorage.setItem("hwr:person", person.value));

export async function refresh(): Promise<void> {
  try {
    const now = await ask(api.GET("/api/v1/collection"));
    Object.assign(own, { collection: now.id, name: now.name });
    if (JSON.stringify(now) !== JSON.stringify(collection.value)) collection.value = now;
    outage.value = "";
    needsFolder.value = false;
  } catch (error) {
    const { status, message } = error as Refusal;
    needsFolder.value ||= status === 428;
    outage.value = status === 428 && !collection.value ? "" : message;
  }
}

export async function follow(): Promise<void> {
  if (!document.hidden || !collection.value) await refresh();
  const isBusy =
    !collection.value?.is_listed || (collection.value.waiting && !collection.value.is_paused);
  setTimeout(follow, isBusy && !outage.value && !needsFolder.value ? 300 : 1500);
}

addEventListener("visibilitychange", () => document.hidden || refresh());

export async function changeSettings(body: Schema["SettingsEdit"]): Promise<void> {
  collection.value = await ask(api.PATCH("/api/v1/collection", { body }));
}
