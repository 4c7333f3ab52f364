/** Typing that the server refused. It is kept until the user decides. */
import type { Line } from "../api";
import { keepFocus } from "../controls";
import { href, route } from "../routes";
import { RemovedButton } from "../views/Removed";
import { type Draft, discard, drafts, overrule, retryRefused } from "./drafts";
import { byline } from "./History";

export function Conflict({ draft, theirs }: { draft: Draft; theirs: Line }) {
  return (
    <div class="problem conflict" role="alert">
      <p>
        Meanwhile this line was {byline(theirs.author)}: <q dir="auto">{theirs.text}</q>
      </p>
      <button type="button" onMouseDown={keepFocus} onClick={() => overrule(draft, theirs)}>
        Keep mine
      </button>
      <button type="button" onMouseDown={keepFocus} onClick={() => discard(draft, theirs)}>
        Take that
      </button>
    </div>
  );
}

/** Those whose line is gone, or is on another page. */
export function StrandedDrafts() {
  const isShown = (draft: Draft) =>
    draft.refusal?.theirs && route.value.pathname === `/page/${draft.page}`;
  const stranded = Object.entries(drafts.value).filter(([, d]) => d.refusal && !isShown(d));
  return stranded.map(([key, draft]) => (
    <div key={key} class="problem conflict">
      <p>
        Not saved: <q dir="auto">{draft.text}</q> {draft.refusal?.cause}
      </p>
      {draft.refusal?.isPageGone ? (
        <RemovedButton />
      ) : (
        <a href={href(`page/${draft.page}`, { line: draft.line })}>Show the page</a>
      )}
      <button type="button" onClick={retryRefused}>
        Try again
      </button>
      <button type="button" onClick={() => discard(draft)}>
        Discard
      </button>
    </div>
  ));
}
