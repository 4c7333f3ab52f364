/** The collection, as thumbnails. */
import { useLayoutEffect, useRef } from "preact/hooks";
import { api, ask, imageUrl, type PagesQuery, type Schema } from "../api";
import { collection as current, pageCount } from "../collection";
import { Name } from "../controls";
import { FetchButton } from "../documents/Fetching";
import { remembered } from "../remembered";
import { href } from "../routes";
import { useFetched } from "../useFetched";
import { counted, percent } from "../words";
import { Strays } from "./Questions";
import { RemovedButton } from "./Removed";
import { SelfTrainingOffer } from "./SelfTrainingOffer";
import { ModelChoice } from "./Settings";

const AT_ONCE = 60;
// Outside the view, so that the choice is still there after a visit to a page.
const query = remembered<PagesQuery & { offset: number }>("pages", { order: "name", offset: 0 });
const scrolled = remembered("scrolled", 0);
const change = (part: PagesQuery) => {
  query.value = { ...query.value, offset: 0, ...part };
};

export function Pages({ collection }: { collection: Schema["Collection"] }) {
  const { value } = useFetched(
    () => ask(api.GET("/api/v1/pages", { params: { query: { ...query.value, limit: AT_ONCE } } })),
    JSON.stringify([query.value, collection.revision]),
  );
  const main = useRef<HTMLElement>(null);
  useLayoutEffect(() => void (value && main.current?.scrollTo(0, scrolled.peek())), [!value]);
  return (
    <main
      ref={main}
      onScroll={(event) => {
        if (value) scrolled.value = event.currentTarget.scrollTop;
      }}
    >
      <h1 class="unseen">Pages</h1>
      <div class="row filters">
        <StatusChoice counts={collection.pages} />
        <input
          type="search"
          aria-label="Part of a page's name"
          placeholder="Name contains"
          value={query.value.name}
          onInput={(event) => change({ name: event.currentTarget.value })}
        />
        <select
          aria-label="Order"
          value={query.value.order}
          onChange={(event) => change({ order: event.currentTarget.value as PagesQuery["order"] })}
        >
          <option value="name">In order</option>
          <option value="confidence">Least sure first</option>
        </select>
        <FetchButton />
        <RemovedButton />
        <ModelChoice />
      </div>
      <Problems />
      <SelfTrainingOffer collection={collection} />
      <ul class="thumbnails">
        {value?.pages.map((page) => (
          <Thumbnail key={page.id} page={page} />
        ))}
      </ul>
      {value?.total === 0 && (
        <p class="quiet">
          {collection.is_listed ? "No page matches." : "Looking through the folder…"}
        </p>
      )}
      {value && (value.total > AT_ONCE || query.value.offset > 0) && <Pager total={value.total} />}
    </main>
  );
}

function StatusChoice({ counts }: { counts: Schema["Collection"]["pages"] }) {
  const statuses = [undefined, ...Object.keys(counts)] as PagesQuery["status"][];
  return (
    <fieldset class="segments" aria-label="Status">
      {statuses.map((status) => (
        <button
          key={status}
          type="button"
          aria-pressed={query.value.status === status}
          onClick={() => change({ status })}
        >
          {status ?? "all"} <span class="quiet">{status ? counts[status] : pageCount.value}</span>
        </button>
      ))}
    </fieldset>
  );
}

function Thumbnail({ page }: { page: Schema["PageSummary"] }) {
  const status = page.waiting ? "waiting" : page.problem && !page.checked ? "problem" : page.status;
  return (
    <li>
      <a href={href(`page/${page.id}`)} title={page.problem || page.name}>
        <img
          src={imageUrl(page, { side: 320, turn: page.turn })}
          alt=""
          loading="lazy"
          draggable={false}
        />
        <Name name={page.heading || page.name} />
        <span class="row">
          <span class="status" data-status={status}>
            {status === "in progress" ? `${page.checked} of ${page.lines} checked` : status}
          </span>
          {page.confidence !== null && <span class="quiet">{percent(page.confidence)} sure</span>}
        </span>
        {page.misfit && !page.waiting && (
          <span class="status" data-status="problem">
            the form does not fit
          </span>
        )}
      </a>
    </li>
  );
}

function Pager({ total }: { total: number }) {
  const { offset } = query.value;
  const move = (by: number) => {
    change({ offset: offset + by });
    document.querySelector("main")?.scrollTo(0, 0);
  };
  return (
    <p class="row pager">
      <button type="button" disabled={!offset} onClick={() => move(-AT_ONCE)}>
        Earlier
      </button>
      {offset + 1}–{Math.min(offset + AT_ONCE, total)} of {counted(total, "page")}
      <button type="button" disabled={offset + AT_ONCE >= total} onClick={() => move(AT_ONCE)}>
        Later
      </button>
    </p>
  );
}

export function Problems() {
  const { problems: all = [], strays = [] } = current.value ?? {};
  const problems = all.filter((problem) => !strays.some((stray) => stray.problem === problem));
  return (
    <>
      <Strays />
      {problems.length > 0 && (
        <details class="warning" open={problems.length < 4}>
          <summary>{counted(problems.length, "problem")} in the folder</summary>
          <ul>
            {problems.map((problem) => (
              <li key={problem}>{problem}</li>
            ))}
          </ul>
        </details>
      )}
    </>
  );
}
