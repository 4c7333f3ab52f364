/** What only the user can say: whose an import's text is, and what becomes of text without a scan. */
import { api, ask, type Schema } from "../api";
import { collection, person } from "../collection";
import { attempt } from "../notices";
import { remembered } from "../remembered";
import { href } from "../routes";
import { counted } from "../words";

type Import = Schema["Import"];

const MOST_AT_ONCE = 3;
const putOff = remembered<string[]>("later", []);
const keyOf = ({ folder, program, pages }: Import) => `${folder}/${program}/${pages}`;

const answer = ({ folder, program, is_by_people: was }: Import, is_by_people: boolean) =>
  attempt(async () => {
    const body = { folder, program, was, is_by_people };
    collection.value = await ask(api.PUT("/api/v1/imports", { body }));
  });

const settle = (layout: string, page: string | null) =>
  attempt(async () => {
    const body = { layout, page, name: person.value };
    collection.value = await ask(api.POST("/api/v1/strays", { body }));
  });

const described = ({ folder, program, pages }: Import) =>
  `${counted(pages, "page")}${folder && ` in “${folder}”`} came with text from ${program}`;

export function ImportQuestions() {
  const open = collection.value?.imports.filter(
    (item) => item.is_by_people === null && !putOff.value.includes(keyOf(item)),
  );
  return open?.slice(0, MOST_AT_ONCE).map((item) => (
    <div key={keyOf(item)} class="warning conflict">
      <p>{described(item)}. Who wrote it? Only people’s text counts as checked.</p>
      <button type="button" onClick={() => answer(item, true)}>
        People typed or checked it
      </button>
      <button type="button" onClick={() => answer(item, false)}>
        A machine read it
      </button>
      <button type="button" onClick={() => (putOff.value = [...putOff.value, keyOf(item)])}>
        Later
      </button>
    </div>
  ));
}

/** For a change of mind. */
export function ImportAnswers() {
  return collection.value?.imports.map((item) => (
    <label key={`${keyOf(item)} ${item.is_by_people}`} class="field">
      {described(item)}
      <select
        value={String(item.is_by_people)}
        onChange={(event) => answer(item, event.currentTarget.value === "true")}
      >
        {item.is_by_people === null && <option value="null">Who wrote it?</option>}
        <option value="true">People typed or checked it</option>
        <option value="false">A machine read it</option>
      </select>
    </label>
  ));
}

/** With `page`, only those that may be for it. */
export function Strays({ page }: { page?: string }) {
  const strays = collection.value?.strays.filter((stray) => !page || stray.page === page) ?? [];
  return (
    <>
      {strays.slice(0, MOST_AT_ONCE).map((stray) => (
        <div key={stray.layout} class="warning conflict">
          <p>
            {stray.problem}. It has {counted(stray.checked, "checked line")}.{" "}
            {stray.page ? (
              !page && <a href={href(`page/${stray.page}`)}>Look at the scan</a>
            ) : (
              <>Add the scan again, and the text is back on it.</>
            )}
          </p>
          {stray.page && (
            <button type="button" onClick={() => settle(stray.layout, stray.page)}>
              Same page: use this text
            </button>
          )}
          <button type="button" onClick={() => settle(stray.layout, null)}>
            {stray.page ? "Another page: put the text aside" : "Put the text aside"}
          </button>
        </div>
      ))}
      {strays.length > MOST_AT_ONCE && (
        <p class="quiet">
          And {counted(strays.length - MOST_AT_ONCE, "more text")} without a scan.
        </p>
      )}
    </>
  );
}
