import { AddPages } from "../controls";
import { FetchButton } from "../documents/Fetching";
import { attempt } from "../notices";
import { upload } from "../uploads";
import { Problems } from "./Pages";
import { RemovedButton } from "./Removed";

async function addExample() {
  const scan = await (await fetch("page.png")).blob();
  await upload([{ file: new File([scan], "example.png"), name: "example.png" }]);
}

export function Empty() {
  return (
    <main class="narrow">
      <section class="empty">
        <h1>Drop your pages here</h1>
        <p>
          Scans, phone photos, PDFs, or a zip from Transkribus or eScriptorium. hwr reads them at
          once, and you correct what it got wrong. Nothing leaves this computer.
        </p>
        <p class="row">
          <AddPages primary />
          <button type="button" onClick={() => attempt(addExample)}>
            Try the example
          </button>
          <FetchButton />
          <RemovedButton />
        </p>
      </section>
      <Problems />
    </main>
  );
}
