import { signal } from "@preact/signals";
import { useEffect } from "preact/hooks";
import { api, ask, type Schema } from "../api";
import { attempt } from "../notices";

export const pytorch = signal<Schema["Installation"] | null>(null);
const wasAskedFor = signal(false);

const look = () =>
  ask(api.GET("/api/v1/pytorch")).then(
    (now) => (pytorch.value = now),
    () => {}, // An outage is shown elsewhere.
  );
const install = () =>
  attempt(async () => {
    pytorch.value = await ask(api.POST("/api/v1/pytorch"));
    wasAskedFor.value = true;
  });
const megabytes = (bytes = 0) => Math.round(bytes / 1e6);

/** Offers PyTorch, if that is missing. */
export function Pytorch() {
  const now = pytorch.value;
  useEffect(() => {
    look();
    const timer = now?.state === "running" ? setInterval(look, 500) : undefined;
    return () => clearInterval(timer);
  }, [now?.state]);
  if (!now) return null;
  if (now.state === "installed") {
    return wasAskedFor.value ? <p role="status">PyTorch is installed. You can teach now.</p> : null;
  }
  return (
    <section class="card">
      <h2>Learn more with PyTorch</h2>
      <p>
        Teaching works as it is, but learns a hand much better with this free library. It is a
        download of about 200 MB, and takes 800 MB of room. None of your pages are sent anywhere.
      </p>
      {now.state === "failed" && (
        <p class="problem">
          It could not be installed. Check the network and the disk, and try again. {now.message}
        </p>
      )}
      {now.state === "running" ? (
        <Progress {...now} />
      ) : (
        <button type="button" class="primary" onClick={install}>
          Install PyTorch
        </button>
      )}
    </section>
  );
}

function Progress({ step, downloaded = 0, size }: Schema["Installation"]) {
  const amount = size ? `: ${megabytes(downloaded)} of ${megabytes(size)} MB` : "";
  const words = { searching: "Looking for it", downloading: `Downloading${amount}` };
  return (
    <>
      {size ? (
        <progress key="known" value={downloaded / size} aria-label="Installing" />
      ) : (
        <progress key="unknown" aria-label="Installing" />
      )}
      <p role="status">{step === "unpacking" || !step ? "Unpacking" : words[step]}</p>
    </>
  );
}
