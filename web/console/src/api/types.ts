import type { components, paths } from "../../generated/schema";

/** The API's types by name, generated from the OpenAPI document. */
export type Api = components["schemas"];

export type Method = "get" | "post" | "patch" | "delete";
export type Route<M extends Method> = {
  [P in keyof paths]: paths[P][M] extends { responses: unknown } ? P : never;
}[keyof paths];

type Json<T> = T extends { content: { "application/json": infer Value } } ? Value : never;
type Operation<M extends Method, P extends keyof paths> = NonNullable<paths[P][M]>;
type OrNone<T> = [NonNullable<T>] extends [never] ? unknown : NonNullable<T>;

/** The parameters of the path and of the query, together. */
export type Params<M extends Method, P extends keyof paths> =
  Operation<M, P> extends { parameters: { path?: infer Path; query?: infer Query } }
    ? OrNone<Path> & OrNone<Query> & object
    : never;

export type Body<M extends Method, P extends keyof paths> =
  Operation<M, P> extends { requestBody: infer Sent } ? Json<Sent> : undefined;

export type Reply<M extends Method, P extends keyof paths> =
  Operation<M, P> extends { responses: infer All } ? Json<All[keyof All & (200 | 201 | 202)]> : never;

export type Item<P extends Route<"get">> = Reply<"get", P> extends { items: (infer One)[] } ? One : never;

export type Requirement = Api["RequirementDetail"];
export type Release = Api["ReleaseDetail"];
export type Approval = Api["ApprovalView"];
export type Artifact = Api["ArtifactSummary"];

/** What a job, a bug or an artifact belongs to. */
export type Owner = { requirement?: string; release?: string };
