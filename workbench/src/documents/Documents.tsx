/** The collection as a tree of folders and documents, beside the one that is chosen. */
import { Sheet, Undo2 } from "lucide-preact";
import { useState } from "preact/hooks";
import { api, asBody, ask, type Schema } from "../api";
import { revision } from "../collection";
import { Tool } from "../controls";
import { href } from "../routes";
import { useFetched } from "../useFetched";
import { counted } from "../words";
import { canUndo, changeDocuments, inTurn, matches, undo, useDocuments } from "./changes";
import { DocumentView } from "./DocumentView";
import { SavedField } from "./SavedField";

type Document = Schema["Document"];

const MOST_OPEN = 200;

/** `page` is any page of the document to show. Without one, the whole collection is described. */
export function Documents({ page }: { page?: string }) {
  const { value } = useDocuments();
  const [query, setQuery] = useState("");
  const { value: whole, error } = useFetched(async () => {
    const params = { path: { page_id: page ?? "" } };
    return page ? ask(api.GET("/api/v1/documents/{page_id}", { params })) : null;
  }, `${page} ${revision.value}`);
  if (!value) return <main />;
  const place = value.documents.findIndex(({ id }) => id === whole?.id);
  const shown = value.documents.filter((document) => matches(document, query));
  return (
    <main class="two-panes">
      <nav class="tree" aria-label="Documents">
        <div class="row">
          <input
            type="search"
            aria-label="Find a document"
            placeholder="Find a document"
            value={query}
            onInput={(event) => setQuery(event.currentTarget.value)}
          />
          <Tool
            icon={Undo2}
            label="Undo the last change to the documents"
            disabled={!canUndo("documents")}
            onClick={() => undo("documents")}
          />
        </div>
        <a href={href("documents")} aria-current={page ? undefined : "page"}>
          <strong>{value.title}</strong>
        </a>
        <Branch
          documents={shown}
          depth={0}
          current={whole?.id}
          isOpen={shown.length <= MOST_OPEN}
        />
      </nav>
      <section>
        {[...value.problems, error].filter(Boolean).map((problem) => (
          <p key={problem} class="problem">
            {problem}
          </p>
        ))}
        {!page && <Whole collection={value} />}
        {page && whole && !error && (
          <DocumentView
            key={whole.id}
            document={whole}
            before={value.documents[place - 1]}
            after={place < 0 ? undefined : value.documents[place + 1]}
            all={value.documents}
          />
        )}
      </section>
    </main>
  );
}

type BranchProps = { documents: Document[]; depth: number; current?: string; isOpen: boolean };

function Branch({ documents, depth, current, isOpen }: BranchProps) {
  const runs: [string, Document[]][] = [];
  for (const document of documents) {
    const [folder, last] = [document.folder.split("/")[depth] ?? "", runs.at(-1)];
    if (folder && last?.[0] === folder) last[1].push(document);
    else runs.push([folder, [document]]);
  }
  return (
    <ul>
      {runs.map(([folder, inside]) => (
        <li key={folder || inside[0]?.id}>
          {folder ? (
            <details open={isOpen || inside.some(({ id }) => id === current)}>
              <summary>{folder}</summary>
              <Branch documents={inside} depth={depth + 1} {...{ current, isOpen }} />
            </details>
          ) : (
            inside.map(({ id, title, fields, page_count }) => (
              <a
                key={id}
                href={href(`documents/${id}`)}
                aria-current={id === current ? "page" : undefined}
              >
                <bdi>{title}</bdi>
                <span class="quiet">
                  {[fields.date, counted(page_count, "page")].filter(Boolean).join(" · ")}
                </span>
              </a>
            ))
          )}
        </li>
      ))}
    </ul>
  );
}

function Whole({ collection: { title, about, documents } }: { collection: Schema["Documents"] }) {
  const [notes, setNotes] = useState<string[]>([]);
  const fill = (file: File) =>
    inTurn(async () => {
      const request = { params: { query: { name: file.name } }, ...asBody(file) };
      const changed = await ask(api.POST("/api/v1/documents/sheet", request));
      setNotes(changed.notes ?? []);
      return changed.step;
    });
  return (
    <>
      <h1>{counted(documents.length, "document")}</h1>
      <p class="quiet">
        Each folder, PDF or manifest is a document until you say otherwise. Choose one on the left
        to describe it, to divide it into letters, or to put its pages in order.
      </p>
      <section class="card">
        <h2>The collection</h2>
        <p class="quiet">These head the website, and go into TEI and Word.</p>
        <label class="field">
          Title
          <SavedField
            value={title}
            onSave={(title) => changeDocuments({ op: "introduce", title })}
          />
        </label>
        <label class="field">
          Introduction, with any credits and terms of use
          <SavedField
            rows={4}
            value={about}
            onSave={(about) => changeDocuments({ op: "introduce", about })}
          />
        </label>
      </section>
      <section class="card">
        <h2>From a spreadsheet</h2>
        <p>
          Give it a row for each document. A column <code>document</code> names its folder, its
          title, or its first page by scan or label; at such a page, a new document begins. The
          other columns may be title, shelfmark, date, author, recipient, place, language, and any
          of your own.
        </p>
        <label class="button">
          <Sheet size={16} aria-hidden />
          Choose an Excel or CSV file
          <input
            type="file"
            class="unseen"
            onChange={({ currentTarget: input }) => {
              for (const file of input.files ?? []) fill(file);
              input.value = "";
            }}
          />
        </label>
        <div role="status">
          {notes.map((note, index) => (
            <p key={note} class={index ? "warning" : ""}>
              {note}
            </p>
          ))}
        </div>
      </section>
    </>
  );
}
