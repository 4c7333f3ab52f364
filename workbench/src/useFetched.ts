import { useEffect, useRef, useState } from "preact/hooks";

/**
 * The answer to a request that is made again whenever `key` changes. One request is under way at a
 * time, and its answer is shown, so a key that changes faster than the server answers starves nothing.
 */
export function useFetched<T>(request: () => Promise<T>, key: string, initial?: T) {
  const [state, setState] = useState<{ value?: T; error?: string }>({ value: initial });
  const work = useRef({ request, isDue: false, isRunning: false }).current;
  work.request = request;
  useEffect(() => {
    work.isDue = true;
    if (!work.isRunning) run();
    return () => {
      work.isDue = false;
    };
  }, [key]);

  async function run() {
    work.isRunning = true;
    while (work.isDue) {
      work.isDue = false;
      await work.request().then(
        (value) => setState({ value }),
        (error) => setState((old) => ({ ...old, error: error.message })),
      );
    }
    work.isRunning = false;
  }
  return state;
}
