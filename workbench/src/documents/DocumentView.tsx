/** One document: its description, and its pages in order. */
import { ArrowLeft, ArrowRight, Combine, Scissors } from "lucide-preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { imageUrl, type Schema } from "../api";
import { Name, Tool } from "../controls";
import { go, href } from "../routes";
import { useNames } from "../tags/kinds";
import { counted } from "../words";
import { changeDocuments } from "./changes";
import { SavedField } from "./SavedField";

type Document = Schema["Document"];
type Props = {
  document: Schema["WholeDocument"];
  before?: Document;
  after?: Document;
  all: Document[];
};

const FIELDS: Record<string, string> = {
  shelfmark: "Shelfmark",
  date: "Date",
  author: "Author",
  recipient: "Recipient",
  place: "Place",
  language: "Language",
};
const LISTS: Record<string, string> = { author: "person", recipient: "person", place: "place" };

/** The first page of the document that was just begun, whose title is to be typed next. */
let begun = "";
/** The page that an arrow has just moved. A new first page makes the view anew, so it is kept here. */
let stepped: { page: string; isAfter: boolean } | null = null;

export function DocumentView({ document, before, after, all }: Props) {
  const { id, pages } = document;
  const dragged = useRef("");
  const move = (page: string, beside: string | undefined, is_after: boolean) =>
    beside && changeDocuments({ op: "move", page, beside, is_after });
  const divide = async (page: string) => {
    begun = page;
    if (await changeDocuments({ op: "start", page })) go(`documents/${page}`);
  };
  const step = (page: string, beside: string | undefined, isAfter: boolean) => {
    stepped = { page, isAfter };
    move(page, beside, isAfter);
  };
  // Moving an element takes the keyboard from it.
  const list = useRef<HTMLOListElement>(null);
  useEffect(() => {
    const item = list.current?.children[pages.findIndex((page) => page.id === stepped?.page)];
    const arrows = item?.querySelectorAll<HTMLElement>(".row button:enabled") ?? [];
    if (window.document.activeElement === window.document.body)
      arrows[stepped?.isAfter ? arrows.length - 1 : 0]?.focus({ preventScroll: true });
    stepped = null;
  }, [pages.map((page) => page.id).join()]);
  return (
    <>
      <h1 class="unseen">{document.title}</h1>
      <Description document={document} all={all} />
      <div class="row sheets-heading">
        <h2>{counted(pages.length, "page")}</h2>
        {before && (
          <button
            type="button"
            onClick={() => changeDocuments({ op: "join", page: id, earlier: before.id })}
          >
            <Combine size={16} aria-hidden />
            Join to the end of “{before.title.slice(0, 40)}”
          </button>
        )}
        {after && <a href={href(`documents/${after.id}`)}>Next document</a>}
      </div>
      <ol class="sheets" ref={list}>
        {pages.map((page, index) => (
          <li
            key={page.id}
            onDragStart={(event) => {
              dragged.current = page.id;
              event.dataTransfer?.clearData();
            }}
            onDragEnd={() => (dragged.current = "")}
            onDragOver={(event) => dragged.current && event.preventDefault()}
            onDrop={(event) => {
              const from = pages.findIndex((other) => other.id === dragged.current);
              event.preventDefault();
              if (from >= 0 && from !== index) move(dragged.current, page.id, from < index);
            }}
          >
            <a href={href(`page/${page.id}`)} title={page.name}>
              <img
                src={imageUrl(page, { side: 480, turn: page.turn })}
                alt=""
                loading="lazy"
                draggable={false}
              />
              <Name name={page.name.split("/").at(-1) ?? ""} />
            </a>
            <div class="row">
              <SavedField
                aria-label={`Label of page ${index + 1}, such as 3v`}
                placeholder={String(index + 1)}
                value={page.label}
                onSave={(label) => changeDocuments({ op: "label", page: page.id, label })}
              />
              <Tool
                icon={ArrowLeft}
                label={`Move page ${index + 1} earlier`}
                disabled={!index}
                onClick={() => step(page.id, pages[index - 1]?.id, false)}
              />
              <Tool
                icon={ArrowRight}
                label={`Move page ${index + 1} later`}
                disabled={index === pages.length - 1}
                onClick={() => step(page.id, pages[index + 1]?.id, true)}
              />
            </div>
            {index > 0 && (
              <button type="button" class="tool" onClick={() => divide(page.id)}>
                <Scissors size={15} aria-hidden />
                New document from here
              </button>
            )}
          </li>
        ))}
      </ol>
    </>
  );
}

function Description({ document, all }: Pick<Props, "document" | "all">) {
  const [added, setAdded] = useState<string[]>([]);
  const names = useNames().value ?? [];
  const own = [...Object.keys(document.fields), ...added].map((name) => [
    name,
    FIELDS[name] ?? name,
  ]);
  const labels: Record<string, string> = { ...FIELDS, ...Object.fromEntries(own) };
  const card = useRef<HTMLDivElement>(null);
  const [refused, setRefused] = useState<Record<string, string>>({});
  const save = (name: string) => (value: string) => {
    const show = (refusal: string) => {
      setRefused((others) => ({ ...others, [name]: refusal }));
      return Boolean(card.current && name in labels);
    };
    show("");
    return changeDocuments({ op: "describe", page: document.id, fields: { [name]: value } }, show);
  };
  // The field has its value by now, since a child's effects come first.
  useEffect(() => {
    if (begun !== document.id) return;
    begun = "";
    card.current?.querySelector("input")?.focus();
    card.current?.querySelector("input")?.select();
  }, []);
  const known = (kind: string) => {
    const fields = Object.keys(LISTS).filter((name) => LISTS[name] === kind);
    const listed = names.filter((name) => name.kind === kind).map(({ name }) => name);
    const used = all.flatMap((other) => fields.flatMap((name) => other.fields[name] ?? []));
    return [...new Set([...listed, ...used])];
  };
  const add = (event: SubmitEvent) => {
    const form = event.currentTarget as HTMLFormElement;
    const name = String(new FormData(form).get("field")).trim();
    event.preventDefault();
    form.reset();
    if (name && !(name.toLowerCase() in { ...FIELDS, title: "" })) setAdded([...added, name]);
    setTimeout(() => form.previousElementSibling?.querySelector("input")?.focus());
  };
  return (
    <div class="card description" ref={card}>
      <label class="field title">
        Title
        <SavedField value={document.title} onSave={save("title")} />
      </label>
      {Object.entries(labels).map(([name, label]) => (
        <label key={name} class="field">
          {label}
          <SavedField
            value={document.fields[name] ?? ""}
            onSave={save(name)}
            aria-invalid={Boolean(refused[name])}
            list={LISTS[name] && `known-${LISTS[name]}`}
            placeholder={name === "date" ? "3 May 1851, c. 1851 or 1850/1855" : undefined}
          />
          {refused[name] && (
            <small class="problem" role="alert">
              Not saved: {refused[name]}
            </small>
          )}
          {name === "date" && document.fields.date && !refused.date && (
            <small class="quiet">
              {document.dating
                ? `Taken as ${document.dating}`
                : "It has no year, so it counts as undated."}
            </small>
          )}
        </label>
      ))}
      <form class="row" onSubmit={add}>
        <input
          name="field"
          aria-label="Name of a further field"
          placeholder="A further field"
          required
        />
        <button type="submit">Add</button>
      </form>
      {["person", "place"].map((kind) => (
        <datalist key={kind} id={`known-${kind}`}>
          {known(kind).map((name) => (
            <option key={name} value={name} />
          ))}
        </datalist>
      ))}
    </div>
  );
}
