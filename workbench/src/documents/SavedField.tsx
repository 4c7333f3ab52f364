import { useEffect, useRef } from "preact/hooks";

type Props = {
  value: string;
  onSave: (value: string) => unknown;
  rows?: number;
  "aria-label"?: string;
  "aria-invalid"?: boolean;
  placeholder?: string;
  list?: string;
};

/** It is saved when it is left, and what comes from the server never disturbs typing. */
export function SavedField({ value, onSave, rows, ...rest }: Props) {
  const field = useRef<HTMLInputElement & HTMLTextAreaElement>(null);
  const own = useRef({ typed: null as string | null, onSave }).current;
  own.onSave = onSave;
  const save = () => {
    const typed = own.typed;
    own.typed = null;
    if (typed !== null) own.onSave(typed);
  };
  useEffect(() => {
    if (field.current && own.typed === null) field.current.value = value;
  }, [value]);
  useEffect(() => {
    const warn = (event: Event) => own.typed !== null && event.preventDefault();
    addEventListener("beforeunload", warn);
    return () => {
      removeEventListener("beforeunload", warn);
      save();
    };
  }, []);
  const shared = {
    ...rest,
    ref: field,
    dir: "auto" as const,
    onInput: () => (own.typed = field.current?.value ?? null),
    onChange: save,
  };
  return rows ? <textarea rows={rows} {...shared} /> : <input type="text" {...shared} />;
}
