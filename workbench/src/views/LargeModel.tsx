import { signal } from "@preact/signals";
import { useEffect, useState } from "preact/hooks";
import { api, ask, type Schema } from "../api";
import { collection, person, refresh } from "../collection";
import { Dialog } from "../controls";
import { saveAll } from "../line/drafts";
import { noteStep } from "../page/usePage";
import { href, route } from "../routes";
import { counted } from "../words";

type Pages = Schema["Question"]["pages"];

const asking = signal<Schema["Asking"] | null>(null);
const opened = signal<Pages | null>(null);
/** Whether the end of the last run is still to be shown. */
const isNews = signal(false);
/** Whether this tab began the run, and so may undo it. */
let isOwn = false;

const openPage = () => route.value.pathname.match(/^\/page\/([^/]+)/)?.[1];
export const askLargeModel = (pages?: Pages) => {
  opened.value = pages ?? (openPage() ? "one" : "doubted");
};

const look = () =>
  ask(api.GET("/api/v1/asking")).then(
    (now) => {
      isNews.value ||= now.state === "running";
      const [change, known] = [now.last_change, asking.value?.last_change];
      if (isOwn && change && (change.page !== known?.page || change.revision !== known.revision)) {
        noteStep(change.page, change.revision);
      }
      isOwn &&= now.state === "running";
      asking.value = now;
    },
    () => {}, // An outage is shown elsewhere.
  );
const stop = () => ask(api.DELETE("/api/v1/asking")).then(look, look);

/** The dialog, and a notice of how the asking goes. */
export function LargeModel() {
  const now = asking.value;
  useEffect(() => {
    look();
    const timer = now?.state === "running" ? setInterval(look, 700) : undefined;
    return () => clearInterval(timer);
  }, [now?.state]);
  return (
    <>
      {now && isNews.value && <Outcome {...now} />}
      {opened.value && <Question first={opened.value} onClose={() => (opened.value = null)} />}
    </>
  );
}

function Outcome(now: Schema["Asking"]) {
  const isRunning = now.state === "running";
  return (
    <div class="warning">
      <p class="row">
        <span role="status">
          {isRunning
            ? `${now.model} is reading page ${Math.min(now.done + 1, now.pages)} of ${now.pages}.`
            : `${now.model} has read ${now.checked} of ${counted(now.pages, "page")}.`}
          {now.state === "stopped" && " You stopped it."}
          {!isRunning && now.checked > 0 && " Words that the ink does not bear out are shaded."}
        </span>
        {now.is_teaching && collection.value?.teaching.state !== "idle" && (
          <a href={href("teach")}>See what hwr learns from it</a>
        )}
        <button type="button" onClick={isRunning ? stop : () => (isNews.value = false)}>
          {isRunning ? "Stop" : "Dismiss"}
        </button>
      </p>
      {now.remarks.length > 0 && (
        <details open={!isRunning && !now.checked}>
          <summary>{counted(now.remarks.length, "remark")}</summary>
          {now.remarks.join("\n")}
        </details>
      )}
    </div>
  );
}

const CHOICES: Record<Pages, string> = {
  one: "This page",
  doubted: "The pages that hwr doubts: those that it is less than 80% sure of",
  all: "All pages",
  lesson: "Up to twenty pages, from which hwr then learns to read the others",
};

function Question({ first, onClose }: { first: Pages; onClose: () => void }) {
  const [reader, setReader] = useState({ url: "", model: "" });
  const [pages, setPages] = useState(first);
  const [shipment, setShipment] = useState<Schema["Shipment"] | null>(null);
  const [problem, setProblem] = useState("");
  const question = { ...reader, pages, page_id: openPage() };
  useEffect(() => {
    ask(api.GET("/api/v1/reader")).then(
      (last) => setReader((typed) => (typed.url || typed.model ? typed : { ...typed, ...last })),
      () => {},
    );
  }, []);
  const change = (apply: () => void) => {
    apply();
    setShipment(null);
    setProblem("");
  };
  const submit = async (event: Event) => {
    event.preventDefault();
    try {
      await saveAll();
      const due = shipment ?? (await ask(api.POST("/api/v1/asking/shipment", { body: question })));
      if (!due.pages) return setProblem(NONE_LEFT[pages]);
      if (!shipment && due.scans && !due.is_at_home) return setShipment(due);
      const body = { ...question, agreed: shipment?.scans ?? 0, person: person.value };
      const begun = await ask(api.POST("/api/v1/asking", { body }));
      asking.value = { ...begun, last_change: null };
      isNews.value = isOwn = true;
      onClose();
      await refresh();
    } catch (error) {
      setShipment(null);
      setProblem((error as Error).message);
    }
  };
  const field = (name: "url" | "model", label: string, placeholder: string) => (
    <label class="field">
      {label}
      <input
        required
        spellcheck={false}
        maxLength={200}
        placeholder={placeholder}
        value={reader[name]}
        onInput={({ currentTarget: { value } }) =>
          change(() => setReader((typed) => ({ ...typed, [name]: value })))
        }
      />
    </label>
  );
  return (
    <Dialog title="Ask a large model" onClose={onClose}>
      <form onSubmit={(event) => (shipment ? event.preventDefault() : submit(event))}>
        <p>
          A large vision model often reads a hard hand better, but may invent text. hwr checks each
          of its words against the ink. Lines that you have checked stay as they are, and any other
          text is replaced.
        </p>
        {field("url", "Its server: Ollama, llama.cpp or a paid one", "http://localhost:11434/v1")}
        {field("model", "The model’s name there", "qwen3-vl:8b")}
        {Object.entries(CHOICES)
          .filter(([choice]) => choice !== "one" || question.page_id)
          .map(([choice, label]) => (
            <label key={choice} class="option">
              <input
                type="radio"
                name="pages"
                checked={choice === pages}
                onChange={() => change(() => setPages(choice as Pages))}
              />
              {label}
            </label>
          ))}
        {problem && <p class="problem">{problem}</p>}
        {shipment && <Consent {...shipment} />}
        <p class="row">
          {shipment ? (
            <>
              {/* It takes the place of the other button, so a double click agrees to nothing. */}
              <button key="cancel" type="button" onClick={onClose}>
                Send nothing
              </button>
              <button key="send" type="button" class="primary" onClick={submit}>
                Send {counted(shipment.scans, "scan")} to {shipment.host}
              </button>
            </>
          ) : (
            <button key="ask" type="submit" class="primary">
              Ask
            </button>
          )}
        </p>
      </form>
    </Dialog>
  );
}

const NONE_LEFT: Record<Pages, string> = {
  one: "This page is done, or all of its lines are checked.",
  doubted: "hwr doubts none of the pages that it has read so far.",
  all: "Every page is done or checked.",
  lesson: "Every page is done or checked.",
};

function Consent({ pages, scans, host, is_encrypted, has_key }: Schema["Shipment"]) {
  return (
    <p class="warning" role="alert">
      {counted(scans, "scan")} will leave this computer{is_encrypted ? "" : ", unencrypted,"} for{" "}
      <strong>{host}</strong>. Its owner may keep them, and may charge for each.
      {pages > scans && ` For ${counted(pages - scans, "more page")}, earlier answers are used.`}
      {!has_key &&
        " hwr has no key for it. If it needs one, set HWR_READER_KEY before starting hwr."}
    </p>
  );
}
