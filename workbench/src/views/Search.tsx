import { signal } from "@preact/signals";
import { useState } from "preact/hooks";
import { api, ask, imageUrl, type Schema } from "../api";
import { collection, revision } from "../collection";
import { DocumentChoice } from "../documents/DocumentChoice";
import { inUnits } from "../line/spans";
import { href } from "../routes";
import { useFetched } from "../useFetched";
import { counted, percent } from "../words";

const AT_ONCE = 40;
const MOST_IN_AN_ANSWER = 1000;
const limits = signal({ document: [] as string[], dates: "" });

async function search(query: string, count: number): Promise<Schema["Hits"]> {
  const hits: Schema["Hit"][] = [];
  for (;;) {
    const limit = Math.min(count - hits.length, MOST_IN_AN_ANSWER);
    const params = { query: { query, offset: hits.length, limit, ...limits.value } };
    const some = (await ask(api.GET("/api/v1/hits", { params }))) as Schema["Hits"];
    hits.push(...some.hits);
    if (!some.more || hits.length >= count) return { ...some, hits };
  }
}

export function Search({ query }: { query: string }) {
  const [count, setCount] = useState(AT_ONCE);
  const { value, error } = useFetched(
    async () => (query ? search(query, count) : null),
    `${revision.value} ${collection.value?.unsearched} ${count} ${JSON.stringify(limits.value)}`,
  );
  const hits = error ? [] : (value?.hits ?? []);
  return (
    <main class="narrow">
      <h1>
        {!value || error
          ? query && !error
            ? "Searching…"
            : "Search"
          : `${value.more ? "The best " : ""}${counted(hits.length, "hit")}`}
      </h1>
      <p class="quiet">
        <code>Mont*</code> finds words that start so, <code>Carmel~</code> near spellings,{" "}
        <code>ship OR boat</code> either, and <code>ship AND storm</code> both on one page.
      </p>
      <div class="row limits">
        <DocumentChoice
          chosen={limits.value.document}
          onChange={(document) => (limits.value = { ...limits.value, document })}
        />
        <input
          aria-label="Only these dates"
          placeholder="Dates, as 1850/1855"
          defaultValue={limits.value.dates}
          onChange={(event) =>
            (limits.value = { ...limits.value, dates: event.currentTarget.value })
          }
        />
      </div>
      {error && <p class="problem">{error}</p>}
      {value && value.unsearched > 0 && (
        <p class="warning">Still to be searched: {counted(value.unsearched, "page")}.</p>
      )}
      {hits.map((hit) => (
        <Hit key={`${hit.page.id} ${hit.line} ${hit.box}`} hit={hit} />
      ))}
      {value?.more && (
        <button type="button" onClick={() => setCount(2 * count)}>
          Show more
        </button>
      )}
    </main>
  );
}

function Hit({ hit }: { hit: Schema["Hit"] }) {
  const { page, line, box, turn, transcript, text } = hit;
  const [span] = inUnits(hit.span ? [hit.span] : [], transcript);
  return (
    <a class="card hit" href={href(`page/${page.id}`, { line, box: box.join() })}>
      <img src={imageUrl(page, { box, turn, side: 400 })} alt="" loading="lazy" />
      <span>
        <span class="reading" dir="auto">
          {transcript.slice(0, span?.start)}
          {span && <mark>{transcript.slice(span.start, span.stop)}</mark>}
          {span && transcript.slice(span.stop)}
        </span>
        <span class="quiet">
          <bdi>{page.heading || page.name}</bdi> · {!span && `may be “${text}” · `}
          {percent(hit.probability)} sure
        </span>
      </span>
    </a>
  );
}
