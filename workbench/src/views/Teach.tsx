import { signal } from "@preact/signals";
import { api, ask, type Schema } from "../api";
import { refresh } from "../collection";
import { DocumentChoice } from "../documents/DocumentChoice";
import { saveAll } from "../line/drafts";
import { attempt } from "../notices";
import { href } from "../routes";
import { counted, modelName } from "../words";
import { askLargeModel } from "./LargeModel";
import { Pytorch, pytorch } from "./Pytorch";
import { chooseModel } from "./Settings";

const documents = signal<string[]>([]);
const start = (self_train: boolean) =>
  attempt(async () => {
    await saveAll();
    await ask(
      api.POST("/api/v1/teaching", {
        params: { query: { self_train, document: documents.value } },
      }),
    );
    await refresh();
  });
const cancel = () => attempt(() => ask(api.DELETE("/api/v1/teaching")).then(refresh));

export function Teach({ collection }: { collection: Schema["Collection"] }) {
  const { teaching, checked, unchecked, limits, models } = collection;
  const missing = limits.teaching_lines - checked;
  const isRunning = teaching.state === "running";
  const isBusy = isRunning || pytorch.value?.state === "running";
  const hasPagesEnough = unchecked >= limits.self_training_lines;
  const [latest, ...earlier] = models
    .filter((model) => model.earlier_model)
    .map((model) => <Result key={model.name} model={model} inUse={collection.model} />)
    .toReversed();
  return (
    <main class="narrow">
      <h1>Teach the hand</h1>
      <p class="quiet">
        Afterwards, hwr reads the unchecked lines again, which are {unchecked.toLocaleString("en")}{" "}
        now. Your own text is never changed, you can go on working meanwhile, and you can always go
        back to the earlier model.
      </p>
      <DocumentChoice chosen={documents.value} onChange={(now) => (documents.value = now)} />
      {teaching.state === "failed" && <p class="problem">{teaching.message}</p>}
      <Pytorch />
      {latest}
      <section class="card">
        <h2>From your corrections</h2>
        <p>
          hwr learns this collection’s writing from the lines that you have checked. A few pages
          help much.
        </p>
        {isRunning && !teaching.self_train && !teaching.teacher ? (
          <Progress teaching={teaching} />
        ) : (
          <p class="row">
            <button
              type="button"
              class="primary"
              disabled={isBusy || missing > 0}
              onClick={() => start(false)}
            >
              Teach from{" "}
              {documents.value.length ? "the chosen documents" : counted(checked, "checked line")}
            </button>
            {missing > 0 && <a href={href("doubts")}>Check {missing} more first</a>}
          </p>
        )}
      </section>
      <section class="card">
        <h2>By itself</h2>
        <p>
          hwr learns from the words that it is surest of, with no correction needed. The more pages
          of one hand there are, the more that helps.
        </p>
        {isRunning && teaching.self_train ? (
          <Progress teaching={teaching} />
        ) : (
          <p class="row">
            <button
              type="button"
              class={missing > 0 ? "primary" : ""}
              disabled={isBusy || !hasPagesEnough}
              onClick={() => start(true)}
            >
              Let it teach itself
            </button>
            {!hasPagesEnough && (
              <span class="quiet">
                It needs {limits.self_training_lines} unchecked lines, and has {unchecked}. Add more
                pages.
              </span>
            )}
          </p>
        )}
      </section>
      <section class="card">
        <h2>From a large model</h2>
        <p>
          A large vision model reads up to twenty pages. hwr learns from the words that the ink
          confirms, and then reads all the other pages on this computer.
        </p>
        {isRunning && teaching.teacher ? (
          <Progress teaching={teaching} />
        ) : (
          <button type="button" disabled={isBusy} onClick={() => askLargeModel("lesson")}>
            Choose a large model
          </button>
        )}
      </section>
      {earlier}
    </main>
  );
}

function Progress({ teaching }: { teaching: Schema["Teaching"] }) {
  const minutes = teaching.seconds_left && Math.ceil(teaching.seconds_left / 60);
  return (
    <>
      <progress value={teaching.share} aria-label="Teaching" />
      <p class="row">
        <span role="status">{teaching.step}</span>
        {minutes ? <span class="quiet">About {counted(minutes, "minute")} left</span> : null}
        <button type="button" onClick={cancel}>
          Cancel
        </button>
      </p>
    </>
  );
}

function Result({ model, inUse }: { model: Schema["Model"]; inUse: string }) {
  const { name, comparison } = model;
  const other = name === inUse ? (model.earlier_model ?? name) : name;
  const language = (name === inUse && model.earlier_language) || undefined;
  return (
    <section class="card">
      <h2>
        {modelName(name)}{" "}
        {name === inUse && (
          <span class="status" data-status="done">
            in use
          </span>
        )}
      </h2>
      {comparison ? (
        <Figures comparison={comparison} />
      ) : (
        <p>
          Only checked lines can show what it has gained, and there were too few. It is surer of
          itself now, also where it is wrong, so judge it by reading a page beside its scan.
        </p>
      )}
      <button type="button" onClick={() => chooseModel({ model: other, language })}>
        {name === inUse ? `Go back to ${modelName(other)}` : "Use this model"}
      </button>
    </section>
  );
}

function Figures({ comparison }: { comparison: Schema["Comparison"] }) {
  const { before, after, low, high, heldout_lines, heldout_pages, training_lines } = comparison;
  const rival = modelName(comparison.compared_with || comparison.earlier_model);
  const lines = counted(heldout_lines, "line");
  return (
    <>
      {low !== null && high !== null && (
        <p>
          On a new page of this hand, expect{" "}
          <strong>
            {Math.floor(low)} to {Math.ceil(high)}
          </strong>{" "}
          wrong letters in 100.
        </p>
      )}
      <p class="quiet">
        It learned from {counted(training_lines, "checked line")}. On{" "}
        {heldout_pages
          ? `${counted(heldout_pages, "page")} with ${lines}, kept aside for the trial,`
          : `${lines} of a page that it partly knew, which flatters it,`}{" "}
        it had {after.toFixed(1)} wrong letters in 100, and {rival} had {before.toFixed(1)}.{" "}
        {comparison.is_worse
          ? "That is clearly worse, so hwr kept the earlier model."
          : after >= before && "So few lines cannot tell the two apart."}
      </p>
    </>
  );
}
