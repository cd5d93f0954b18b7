import { keepPreviousData, skipToken, useInfiniteQuery, useQuery } from "@tanstack/react-query";
import { get } from "./client";
import type { Item, Params, Reply, Route } from "./types";

interface Options<T> {
  /** Show the last answer while one for new parameters is on its way. */
  keep?: boolean;
  /** Milliseconds until it is read again, for the little that no event announces. */
  again?: (data: T) => number | false;
}

/** With null for `params`, nothing is asked. */
export function useGet<P extends Route<"get">>(
  route: P,
  params: Params<"get", P> | null,
  { keep, again }: Options<Reply<"get", P>> = {},
) {
  return useQuery<Reply<"get", P>>({
    queryKey: [route, params ?? { skipped: true }],
    queryFn: params ? () => get(route, params) : skipToken,
    refetchInterval: ({ state }) => (state.data && again?.(state.data)) || false,
    ...(keep && { placeholderData: keepPreviousData }),
  });
}

/** The first page of a list, which is empty until it has arrived. */
export function useItems<P extends Route<"get">>(route: P, params: Params<"get", P> | null): Item<P>[] {
  return (useGet(route, params).data as { items: Item<P>[] } | undefined)?.items ?? [];
}

export interface Pages<T> {
  data: T[] | undefined;
  error: Error | null;
  more: (() => Promise<unknown>) | undefined;
}

/** A list that grows a page at a time. */
export function usePages<P extends Route<"get">>(route: P, params: Params<"get", P> | null): Pages<Item<P>> {
  type Page = { items: Item<P>[]; next?: number | null };
  const query = useInfiniteQuery({
    queryKey: [route, params ?? { skipped: true }, "pages"],
    queryFn: params
      ? ({ pageParam }) => get(route, { limit: 50, ...params, cursor: pageParam }) as Promise<Page>
      : skipToken,
    initialPageParam: undefined as number | undefined,
    getNextPageParam: (page: Page) => page.next ?? undefined,
    placeholderData: keepPreviousData,
  });
  return {
    data: query.data?.pages.flatMap((it) => it.items),
    error: query.error,
    more: query.hasNextPage ? () => query.fetchNextPage() : undefined,
  };
}
