import { useState } from "preact/hooks";
import { api, ask, type ExportQuery } from "../api";
import { collection, pageCount } from "../collection";
import { Dialog } from "../controls";
import { DocumentChoice } from "../documents/DocumentChoice";
import { saveAll } from "../line/drafts";
import { notices, notify } from "../notices";
import { counted } from "../words";

type Format = ExportQuery["format"];

const FORMATS: Record<Format, string> = {
  docx: "Word document",
  site: "Website",
  text: "Plain text",
  pdf: "Searchable PDF",
  xlsx: "Spreadsheet (Excel)",
  tei: "TEI",
  iiif: "IIIF manifests",
  mets: "METS with ALTO",
  transkribus: "Zip for Transkribus",
  escriptorium: "Zip for eScriptorium",
  page: "PAGE XML",
  alto: "ALTO XML",
  hocr: "hOCR",
  html: "Review page for a colleague",
  csv: "Comma-separated values",
  tsv: "Tab-separated lines",
  json: "JSON Lines",
};

/** The notices of the last export, which the next one takes back. */
let said: string[] = [];

async function download(query: ExportQuery) {
  await saveAll();
  const request = api.GET("/api/v1/export", { params: { query }, parseAs: "blob" });
  const url = URL.createObjectURL(await ask(request));
  const { headers } = (await request).response;
  const problems: string[] = JSON.parse(headers.get("Hwr-Problems") ?? "[]");
  notices.value = notices.value.filter((notice) => !said.includes(notice));
  said = [
    ...problems.map((problem) => `Left out of the export: ${problem}`),
    ...JSON.parse(headers.get("Hwr-Losses") ?? "[]"),
  ];
  notify(...said);
  const header = headers.get("Content-Disposition") ?? "";
  const name = decodeURIComponent(/(?:utf-8''|")([^"]+)/.exec(header)?.[1] ?? "export");
  Object.assign(document.createElement("a"), { href: url, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(url), 60_000);
}

export function Export({ page, onClose }: { page?: string; onClose: () => void }) {
  const isRegister = 2 * (collection.value?.tables ?? 0) > pageCount.value;
  const [query, setQuery] = useState<ExportQuery>({
    format: isRegister ? "xlsx" : "docx",
    headings: true,
    mirror: true,
  });
  const [state, setState] = useState({ isBusy: false, error: "" });
  const unread = collection.value?.pages.new ?? 0;
  const canJoin = ["docx", "text", "tei"].includes(query.format);
  const option = (label: string, name: keyof ExportQuery, value: string | true) => (
    <label class="option">
      <input
        type="checkbox"
        checked={Boolean(query[name])}
        onChange={() => setQuery({ ...query, [name]: query[name] ? undefined : value })}
      />
      {label}
    </label>
  );
  const submit = (event: Event) => {
    event.preventDefault();
    setState({ isBusy: true, error: "" });
    const paragraphs = canJoin && query.paragraphs;
    const base_url = query.format === "iiif" ? query.base_url : undefined;
    download({
      ...query,
      paragraphs,
      base_url,
      scans: query.format === "docx" && query.scans,
    }).then(onClose, (error) => setState({ isBusy: false, error: error.message }));
  };
  return (
    <Dialog title="Export" onClose={onClose}>
      <form onSubmit={submit}>
        <fieldset class="formats" aria-label="Format">
          {(Object.keys(FORMATS) as Format[]).map((format) => (
            <label key={format} class="option">
              <input
                type="radio"
                name="format"
                value={format}
                checked={query.format === format}
                onChange={() => setQuery({ ...query, format })}
              />
              {FORMATS[format]}
            </label>
          ))}
        </fieldset>
        {!query.page && (
          <DocumentChoice
            chosen={query.document ?? []}
            onChange={(document) => setQuery({ ...query, document })}
          />
        )}
        {option("Only finished pages: done, or with every line checked", "finished", true)}
        {page && option("Only this page", "page", page)}
        {canJoin && option("Join lines into paragraphs", "paragraphs", true)}
        {["text", "csv"].includes(query.format) &&
          option("Name each document and page", "headings", true)}
        {["page", "alto", "hocr"].includes(query.format) &&
          option("Keep the folders", "mirror", true)}
        {query.format === "docx" && option("Include the scans", "scans", true)}
        {query.format === "site" && (
          <p class="quiet">
            Unpack the zip and open <code>index.html</code>, or copy it all to any web host. The
            site’s title and introduction are under Documents.
          </p>
        )}
        {query.format === "iiif" && (
          <label class="field">
            The address at which the files will be published
            <input
              type="url"
              required
              placeholder="https://example.org/letters/"
              value={query.base_url}
              onInput={(event) => setQuery({ ...query, base_url: event.currentTarget.value })}
            />
          </label>
        )}
        {unread > 0 && !query.page && (
          <p class="warning">Not yet read, and so left out: {counted(unread, "page")}.</p>
        )}
        {state.error && <p class="problem">{state.error}</p>}
        <p>
          <button type="submit" class="primary" disabled={state.isBusy}>
            {state.isBusy ? "Preparing…" : "Download"}
          </button>
        </p>
      </form>
    </Dialog>
  );
}
