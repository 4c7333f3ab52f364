/** Bringing files into the folder. They go one at a time, so that a bad one stops no other. */
import { signal } from "@preact/signals";
import { api, asBody, ask, type Refusal } from "./api";
import { collection, person, refresh } from "./collection";
import { fetchListed, isManifest } from "./documents/manifests";
import { attempt, notices, notify } from "./notices";
import { go, route } from "./routes";
import { counted } from "./words";

/** Its name begins with the folders that it was dropped in. */
export type Upload = { file: File; name: string };

export const uploading = signal("");
const MOST_NAMED = 5;

export async function upload(files: Upload[]): Promise<void> {
  if (!uploading.value) notices.value = [];
  if (!collection.value) await refresh();
  const limits = collection.value?.limits;
  if (!limits) return notify("Nothing was added, because hwr does not answer.");
  if (files.length > limits.files) {
    return notify(`Add at most ${counted(limits.files, "file")} at once, or copy them in.`);
  }
  const [first] = files;
  if (first && files.length === 1 && (await isManifest(first.file))) {
    return void (await attempt(() => fetchListed(first.file)));
  }
  const drop = crypto.getRandomValues(new BigUint64Array(1)).join().padStart(8, "0");
  const [from, problems] = [route.value, [] as string[]];
  for (const [index, { file, name }] of files.entries()) {
    uploading.value = `Adding ${index + 1} of ${files.length}`;
    if (file.size > limits.file_bytes) {
      problems.push(`${name}: is larger than the limit of ${limits.file_bytes >> 20} MB`);
      continue;
    }
    await send(file, name, drop).catch(({ message, status }: Refusal) => {
      problems.push(status ? message : `${name}: was not added. ${message}`);
    });
  }
  notify(...problems.slice(0, MOST_NAMED));
  if (problems.length > MOST_NAMED) {
    notify(`${counted(problems.length - MOST_NAMED, "other file")} could not be added either.`);
  }
  await attempt(async () => {
    const params = { path: { drop }, query: { name: person.value } };
    const { pages, updated, problems } = await ask(api.POST("/api/v1/drops/{drop}", { params }));
    notify(...problems);
    if (updated.length) {
      const count = counted(updated.length, "page");
      notify(`${count} took the text of an XML file. Any earlier text is in the page’s history.`);
    }
    await refresh();
    // Whoever is in a line, or has gone on meanwhile, stays there.
    if (route.value !== from || document.querySelector(".line, dialog[open]")) return;
    if (pages.length) go(pages.length === 1 ? `page/${pages[0]}` : "");
  });
  uploading.value = "";
}

const send = (file: File, name: string, drop: string) =>
  ask(
    api.POST("/api/v1/files", {
      params: { query: { name, drop } },
      ...asBody(file),
    }),
  );

addEventListener("beforeunload", (event) => uploading.value && event.preventDefault());

/** The files of a drop, with those inside its folders. */
export async function droppedFiles(transfer: DataTransfer): Promise<Upload[]> {
  const entries = [...transfer.items].flatMap((item) => item.webkitGetAsEntry() ?? []);
  if (!entries.some((entry) => entry.isDirectory))
    return [...transfer.files].map((file) => ({ file, name: file.name }));
  return (await Promise.all(entries.map(filesIn))).flat();
}

async function filesIn(entry: FileSystemEntry): Promise<Upload[]> {
  if (/^(\.|thumbs\.db$|desktop\.ini$|__macosx$)/i.test(entry.name)) return [];
  if (entry.isFile) {
    const file = await new Promise<File>((ok, no) => (entry as FileSystemFileEntry).file(ok, no));
    return [{ file, name: entry.fullPath.slice(1) }];
  }
  const reader = (entry as FileSystemDirectoryEntry).createReader();
  const files: Upload[] = [];
  for (;;) {
    const some = await new Promise<FileSystemEntry[]>((ok, no) => reader.readEntries(ok, no));
    if (!some.length) return files;
    files.push(...(await Promise.all(some.map(filesIn))).flat());
  }
}
