/** Having the server fetch what a IIIF manifest or a METS file lists. */
import { api, asBody, ask } from "../api";
import { refresh } from "../collection";

export async function isManifest(file: File): Promise<boolean> {
  if (/^hwr-.*\.json$/.test(file.name) || !/\.json(ld)?$|\.xml$|^[^.]*$/i.test(file.name))
    return false;
  const head = await file.slice(0, 4096).text();
  return /^\s*\{/.test(head) || /<(\w+:)?mets[\s>]/.test(head);
}

export async function fetchListed(source: string | File): Promise<void> {
  await ask(
    typeof source === "string"
      ? api.POST("/api/v1/fetching", { params: { query: { address: source } } })
      : api.POST("/api/v1/fetching/file", {
          params: { query: { name: source.name } },
          ...asBody(source),
        }),
  );
  await refresh();
}
