/** Bringing files into the folder, one at a time, so that a bad one stops no other. */
import { signal } from "@preact/signals";
import { api, ask, type Refusal } from "./api";
import { collection, refresh } from "./collection";
import { notify } from "./notices";
import { go } from "./routes";
import { counted } from "./words";

export const uploading = signal("");

export async function upload(files: File[]): Promise<void> {
  if (!collection.value) await refresh();
  const limits = collection.value?.limits;
  if (!limits) return notify("Nothing was added, because hwr does not answer.");
  if (files.length > limits.files) {
    return notify(`Add at most ${counted(limits.files, "file")} at once, or copy them in.`);
  }
  // A scan that came before its layout would be read as a bare one.
  const isLayout = (file: File) => Number(/\.xml$/i.test(file.name));
  const added: string[] = [];
  for (const [index, file] of files.toSorted((a, b) => isLayout(b) - isLayout(a)).entries()) {
    uploading.value = `Adding ${index + 1} of ${files.length}`;
    if (file.size > limits.file_bytes) {
      notify(`${file.name}: is larger than the limit of ${limits.file_bytes >> 20} MB`);
      continue;
    }
    try {
      const { pages, problems } = await send(file);
      added.push(...pages);
      notify(...problems);
    } catch (error) {
      const { message, status } = error as Refusal;
      notify(status ? message : `${file.name}: was not added. ${message}`);
    }
  }
  uploading.value = "";
  await refresh();
  if (added.length === 1) go(`page/${added[0]}`);
  else if (added.length) go("");
}

const send = (file: File) =>
  ask(
    api.POST("/api/v1/files", {
      params: { query: { name: file.name } },
      headers: { "Content-Type": "application/octet-stream" },
      body: "",
      bodySerializer: () => file,
    }),
  );

/** The files of a drop, with those inside its folders. */
export async function droppedFiles(transfer: DataTransfer): Promise<File[]> {
  const entries = [...transfer.items].flatMap((item) => item.webkitGetAsEntry() ?? []);
  if (!entries.some((entry) => entry.isDirectory)) return [...transfer.files];
  return (await Promise.all(entries.map(filesIn))).flat();
}

async function filesIn(entry: FileSystemEntry): Promise<File[]> {
  if (entry.name.startsWith(".")) return [];
  if (entry.isFile) {
    return [await new Promise<File>((ok, no) => (entry as FileSystemFileEntry).file(ok, no))];
  }
  const reader = (entry as FileSystemDirectoryEntry).createReader();
  const files: File[] = [];
  for (;;) {
    const some = await new Promise<FileSystemEntry[]>((ok, no) => reader.readEntries(ok, no));
    if (!some.length) return files;
    files.push(...(await Promise.all(some.map(filesIn))).flat());
  }
}
