/** Tells those who never open Teach that it needs no corrections. */
import { useState } from "preact/hooks";
import type { Schema } from "../api";
import { href } from "../routes";

export function SelfTrainingOffer({ collection }: { collection: Schema["Collection"] }) {
  const { id, unchecked, limits, teaching, models } = collection;
  const key = `hwr:no-offer:${id}`;
  const [isDeclined, setDeclined] = useState(localStorage.getItem(key) !== null);
  const isTried = teaching.state !== "idle" || models.some((model) => model.earlier_model);
  if (isDeclined || isTried || unchecked < limits.self_training_lines) return null;
  const decline = () => {
    localStorage.setItem(key, "");
    setDeclined(true);
  };
  return (
    <div class="card row">
      <span>
        There are pages enough for hwr to learn this writing by itself, with no correction needed.
      </span>
      <a class="button" href={href("teach")}>
        Go to Teach
      </a>
      <button type="button" onClick={decline}>
        No, thanks
      </button>
    </div>
  );
}
