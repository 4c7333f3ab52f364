import { api, ask, type Schema } from "../api";
import { changeSettings, refresh } from "../collection";
import { saveAll } from "../line/drafts";
import { attempt } from "../notices";
import { href } from "../routes";
import { counted, modelName } from "../words";

const start = () =>
  attempt(async () => {
    await saveAll();
    await ask(api.POST("/api/v1/teaching"));
    await refresh();
  });
const cancel = () => attempt(() => ask(api.DELETE("/api/v1/teaching")).then(refresh));
const choose = (model: string) => attempt(() => changeSettings({ model }));

export function Teach({ collection }: { collection: Schema["Collection"] }) {
  const { teaching, checked, install, limits, models } = collection;
  const missing = limits.teaching_lines - checked;
  return (
    <main class="narrow">
      <h1>Teach the hand</h1>
      <section class="card">
        <p>
          hwr learns this collection’s writing from the lines that you have checked, and then reads
          the others again. A few pages help much. Your own text is never changed, and you can go on
          working meanwhile.
        </p>
        {teaching.state === "running" ? (
          <Progress teaching={teaching} />
        ) : (
          <p class="row">
            <button type="button" class="primary" disabled={missing > 0} onClick={start}>
              Teach from {counted(checked, "checked line")}
            </button>
            {missing > 0 && <a href={href("doubts")}>Check {missing} more first</a>}
          </p>
        )}
        {teaching.state === "failed" && <p class="problem">{teaching.message}</p>}
        {install && (
          <p class="warning">
            It works as it is, but learns much more with PyTorch. To add that, run{" "}
            <code>{install}</code> and start hwr again.
          </p>
        )}
      </section>
      {models
        .toReversed()
        .map(
          ({ name, comparison }) =>
            comparison && <Result key={name} {...{ name, comparison }} inUse={collection.model} />,
        )}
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

type ResultProps = { name: string; comparison: Schema["Comparison"]; inUse: string };

function Result({ name, comparison, inUse }: ResultProps) {
  const { before, after, heldout_lines, training_lines, earlier_model } = comparison;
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
      <p>
        Of every 100 letters, <strong>{before.toFixed(1)}</strong> were wrong before and{" "}
        <strong>{after.toFixed(1)}</strong> after.{" "}
        {after >= before && "That is no better, so hwr kept the earlier model. Check more lines."}
      </p>
      <p class="quiet">
        It learned from {counted(training_lines, "line")}, and was tried on {heldout_lines} others.
        {heldout_lines < 30 && " With so few, the figures are rough."}
      </p>
      <button type="button" onClick={() => choose(name === inUse ? earlier_model : name)}>
        {name === inUse ? `Go back to ${modelName(earlier_model)}` : "Use this model"}
      </button>
    </section>
  );
}
