/** Small parts that several views use. */
import { type LucideIcon, Plus, X } from "lucide-preact";
import type { ComponentChildren } from "preact";
import { useEffect, useRef } from "preact/hooks";
import { refocus } from "./focus";
import { upload, uploading } from "./uploads";

type ToolProps = {
  icon: LucideIcon;
  label: string;
  onClick: () => unknown;
  disabled?: boolean;
  pressed?: boolean;
  children?: ComponentChildren;
};

/** A click on it leaves the caret where it is. */
export function Tool({ icon: Icon, label, onClick, disabled, pressed, children }: ToolProps) {
  return (
    <button
      type="button"
      class="tool"
      title={label}
      aria-label={label}
      aria-pressed={pressed}
      disabled={disabled}
      onMouseDown={keepFocus}
      onClick={onClick}
    >
      <Icon size={17} aria-hidden />
      {children}
    </button>
  );
}

export const keepFocus = (event: Event) => event.preventDefault();

type DialogProps = { title: string; onClose: () => void; children: ComponentChildren };

export function Dialog({ title, onClose, children }: DialogProps) {
  const dialog = useRef<HTMLDialogElement>(null);
  useEffect(() => {
    dialog.current?.showModal();
    return refocus;
  }, []);
  return (
    <dialog ref={dialog} onClose={onClose} aria-label={title}>
      <h2>{title}</h2>
      {children}
      <Tool icon={X} label="Close" onClick={() => dialog.current?.close()} />
    </dialog>
  );
}

const END = 14;

/** Scans' names differ at their ends, so one that is too long is cut in the middle. */
export function Name({ name }: { name: string }) {
  const letters = [...name];
  return (
    <bdi class="name" title={name}>
      <span>{letters.slice(0, -END).join("")}</span>
      <span>{letters.slice(-END).join("")}</span>
    </bdi>
  );
}

export function AddPages({ primary = false }) {
  return (
    <label class={primary ? "button primary" : "button"}>
      <Plus size={17} aria-hidden />
      {uploading.value || "Add pages"}
      <input
        type="file"
        class="unseen"
        multiple
        onChange={({ currentTarget: input }) => {
          upload([...(input.files ?? [])].map((file) => ({ file, name: file.name })));
          input.value = "";
          refocus();
        }}
      />
    </label>
  );
}
