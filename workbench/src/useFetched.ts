import { useEffect, useState } from "preact/hooks";

/** The answer to a request that is made again whenever `key` changes. */
export function useFetched<T>(request: () => Promise<T>, key: string) {
  const [state, setState] = useState<{ value?: T; error?: string }>({});
  // The key stands for the request.
  useEffect(() => {
    let isWanted = true;
    request().then(
      (value) => isWanted && setState({ value }),
      (error) => isWanted && setState((old) => ({ ...old, error: error.message })),
    );
    return () => {
      isWanted = false;
    };
  }, [key]);
  return state;
}
