/** The collection's list of persons, places and organisations. */
import { Trash2, Undo2 } from "lucide-preact";
import { useState } from "preact/hooks";
import { api, ask, type Schema } from "../api";
import { person, revision } from "../collection";
import { Tool } from "../controls";
import { canUndo, inTurn, undo } from "../documents/changes";
import { SavedField } from "../documents/SavedField";
import { go, href } from "../routes";
import { useFetched } from "../useFetched";
import { counted } from "../words";
import { KINDS, type ListedName, type NameKind, plain, useNames } from "./kinds";
import { Occurrences } from "./Occurrences";

const HEADINGS: Record<NameKind, string> = {
  person: "Persons",
  place: "Places",
  organization: "Organisations",
};
const NAME_KINDS = Object.keys(HEADINGS) as NameKind[];
const viewOf = (id: string) => `names/${encodeURIComponent(id)}`;

export function Names({ id }: { id?: string }) {
  const { value: names, error } = useNames();
  const [query, setQuery] = useState("");
  const chosen = names?.find((name) => name.id === id);
  const shown =
    names?.filter((name) => plain([name.name, ...name.variants].join()).includes(plain(query))) ??
    [];
  const add = (kind: NameKind) =>
    inTurn(async () => {
      const added = await ask(api.POST("/api/v1/names", { body: { kind, name: query } }));
      setQuery("");
      return void go(viewOf(added.id));
    });
  return (
    <main class="two-panes">
      <nav class="tree" aria-label="Names">
        <div class="row">
          <input
            type="search"
            aria-label="Find or add a name"
            placeholder="Find or add a name"
            value={query}
            onInput={(event) => setQuery(event.currentTarget.value)}
          />
          <Tool
            icon={Undo2}
            label="Undo the last change to the list"
            disabled={!canUndo("names")}
            onClick={() => undo("names")}
          />
        </div>
        {NAME_KINDS.map((kind) => (
          <details key={kind} open>
            <summary>{HEADINGS[kind]}</summary>
            <ul>
              {shown
                .filter((name) => name.kind === kind)
                .map((name) => (
                  <li key={name.id}>
                    <a
                      href={href(viewOf(name.id))}
                      aria-current={name === chosen ? "page" : undefined}
                    >
                      <bdi>{name.name}</bdi>
                      <span class="quiet">{counted(name.mentions, "tag")}</span>
                    </a>
                  </li>
                ))}
            </ul>
            {query.trim() && (
              <button type="button" class="tool" onClick={() => add(kind)}>
                Add as a new {KINDS[kind].label.toLowerCase()}
              </button>
            )}
          </details>
        ))}
      </nav>
      <section>
        {error && <p class="problem">{error}</p>}
        {chosen && names ? (
          <Entry
            key={chosen.id}
            name={chosen}
            others={names.filter((n) => n.kind === chosen.kind && n !== chosen)}
          />
        ) : (
          <>
            <h1>Names</h1>
            <p class="quiet">
              On a page, select a name and press <kbd>Ctrl+K</kbd> to tag it. It then has an entry
              here, and hwr offers the other places where it may stand. The list becomes the index
              of your website and of TEI.
            </p>
          </>
        )}
      </section>
    </main>
  );
}

function Entry({ name, others }: { name: ListedName; others: ListedName[] }) {
  const params = { path: { id: name.id } };
  const [into, setInto] = useState("");
  const mentions = useFetched(
    () => ask(api.GET("/api/v1/names/{id}/mentions", { params })),
    `${revision.value}`,
  ).value;
  const edit = (body: Schema["NameEdit"]) =>
    inTurn(() => ask(api.PATCH("/api/v1/names/{id}", { params, body })));
  const merge = () =>
    inTurn(async () => {
      await ask(
        api.POST("/api/v1/names/{id}/merge", { params, body: { into, name: person.value } }),
      );
      return void go(viewOf(into));
    });
  return (
    <>
      <h1 class="unseen">{name.name}</h1>
      <div class="card description">
        <label class="field title">
          {KINDS[name.kind].label}
          <SavedField value={name.name} onSave={(text) => edit({ name: text })} />
        </label>
        <label class="field">
          Variants
          <SavedField
            value={name.variants.join("; ")}
            placeholder="Capt. Ross; J. Ross"
            onSave={(text) => edit({ variants: text.split(";") })}
          />
        </label>
        <label class="field">
          Authority link
          <SavedField
            value={name.link}
            placeholder="https://viaf.org/viaf/…"
            onSave={(link) => edit({ link })}
          />
        </label>
        <label class="field">
          Note
          <SavedField value={name.note} onSave={(note) => edit({ note })} />
        </label>
      </div>
      <p class="row">
        {others.length > 0 && (
          <>
            <select
              aria-label="The same as"
              value={into}
              onChange={(event) => setInto(event.currentTarget.value)}
            >
              <option value="">Is the same as…</option>
              {others.map((other) => (
                <option key={other.id} value={other.id}>
                  {other.name}
                </option>
              ))}
            </select>
            {into && (
              <button type="button" onClick={merge}>
                Merge into that entry
              </button>
            )}
          </>
        )}
        {!name.mentions && (
          <button
            type="button"
            onClick={() => inTurn(() => ask(api.DELETE("/api/v1/names/{id}", { params })))}
          >
            <Trash2 size={16} aria-hidden />
            Remove from the list
          </button>
        )}
      </p>
      <h2>{counted(name.mentions, "tag")}</h2>
      <p class="row mentions">
        {[...new Map(mentions?.toReversed().map((m) => [m.page.id, m])).values()]
          .reverse()
          .map(({ page, line }) => (
            <a key={page.id} href={href(`page/${page.id}`, { line })}>
              {page.heading || page.name.split("/").at(-1)}
            </a>
          ))}
      </p>
      <h2>Where else it may stand</h2>
      <Occurrences name={name} />
    </>
  );
}
