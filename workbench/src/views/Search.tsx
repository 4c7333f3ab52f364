import { api, ask, imageUrl, type Schema } from "../api";
import { revision } from "../collection";
import { href } from "../routes";
import { useFetched } from "../useFetched";
import { counted, percent } from "../words";

export function Search({ query }: { query: string }) {
  const { value, error } = useFetched(
    async () => (query ? ask(api.GET("/api/v1/hits", { params: { query: { query } } })) : null),
    `${revision.value} ${query}`,
  );
  const hits = (error ? [] : (value?.hits ?? [])) as Schema["Hit"][];
  return (
    <main class="narrow">
      <h1>
        {!value || error
          ? "Search"
          : `${value.more ? "The best " : ""}${counted(hits.length, "hit")}`}
      </h1>
      <p class="quiet">
        <code>Mont*</code> finds words that start so, <code>Carmel~</code> near spellings,{" "}
        <code>ship OR boat</code> either, and <code>ship AND storm</code> both on one page.
      </p>
      {error && <p class="problem">{error}</p>}
      {value && value.unsearched > 0 && (
        <p class="warning">Still to be searched: {counted(value.unsearched, "page")}.</p>
      )}
      {hits.map((hit) => (
        <Hit key={`${hit.page.id} ${hit.line} ${hit.box}`} hit={hit} />
      ))}
    </main>
  );
}

function Hit({ hit }: { hit: Schema["Hit"] }) {
  const { page, line, box, turn, transcript, text } = hit;
  const at = transcript.indexOf(text);
  return (
    <a class="card hit" href={href(`page/${page.id}`, { line, box: box.join() })}>
      <img src={imageUrl(page, { box, turn, side: 400 })} alt="" loading="lazy" />
      <span>
        <span class="reading" dir="auto">
          {at < 0 ? transcript : transcript.slice(0, at)}
          {at >= 0 && <mark>{text}</mark>}
          {at >= 0 && transcript.slice(at + text.length)}
        </span>
        <span class="quiet">
          <bdi>{page.name}</bdi> · {at < 0 && `may be “${text}” · `}
          {percent(hit.probability)} sure
        </span>
      </span>
    </a>
  );
}
