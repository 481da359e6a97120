// The types that the JSDoc comments in app/js share. Only the type checker reads this file.

/** What an element can hold. Strings always become text. */
type Child = Node | string | false | null | undefined | Child[];

/** What a page is drawn from. The signal fires when the reader leaves it. */
interface Visit {
  session: Api.Session;
  /** The segments of the path after the first, decoded: a code, or a tag and a tab. */
  params: string[];
  query: URLSearchParams;
  signal: AbortSignal;
}

/**
 * Attributes, and listeners under names such as "onclick". An attribute that is
 * true is present and empty; one that is false or undefined is left out.
 */
type Props = Record<string, string | number | boolean | undefined | ((event: never) => unknown)>;

type Control = HTMLInputElement | HTMLSelectElement | HTMLTextAreaElement;
type IconName = import("./app/js/ui/icons.js").IconName;
type Made = { link: Api.Link; outcome: "made" | "reused" | "revived" };
type Point = { tick: string; label: string; clicks: number; bots: number };
/** An entry of a picker's list. It is also found by its keywords. */
type Suggestion = { label: string; values: string[]; keywords?: string };
type Query = Record<string, string | string[] | number | boolean | null | undefined>;

/** A row of a list of facts. One that is not a pair is left out. */
type Fact = [term: string, value: Child] | false | null | undefined | "" | 0;

type Schemas = import("./schemas").components["schemas"];

/** The bodies of the JSON API. `make generate` writes the schemas that are named here to schemas.d.ts. */
declare namespace Api {
  type Actor = Schemas["Actor"];
  type Blocks = Schemas["Blocks"];
  type Bucket = Schemas["Point"];
  type Change = Schemas["Change"];
  type Column = Schemas["Column"];
  type Content = Schemas["Content"];
  type Certificate = Schemas["Certificate"];
  type Deliveries = Schemas["Deliveries"];
  type Delivery = Schemas["Delivery"];
  type Domain = Schemas["Domain"];
  type DomainEdit = Schemas["DomainEdit"];
  type Domains = Schemas["Domains"];
  type Edge = Schemas["EdgeStatus"];
  type Erasure = Schemas["Erasure"];
  type Event = Schemas["Event"];
  type Events = Schemas["Events"];
  type History = Schemas["History"];
  type Job = Schemas["Job"];
  type Jobs = Schemas["Jobs"];
  type Key = Schemas["Key"];
  type KeyEdit = Schemas["KeyEdit"];
  type Keys = Schemas["Keys"];
  type Link = Schemas["Link"];
  type LinkEdit = Schemas["LinkEdit"];
  type LinkName = Pick<Link, "code" | "domain">;
  type LinkPage = Schemas["LinkPage"];
  type Member = Schemas["Member"];
  type Members = Schemas["Members"];
  type Move = Schemas["Move"];
  type NewBlocks = Schemas["NewBlocks"];
  type NewDomain = Schemas["NewDomain"];
  type NewKey = Schemas["NewKey"];
  type NewLink = Schemas["NewLink"];
  type NewWebhook = Schemas["NewWebhook"];
  type Place = Schemas["Location"];
  type Restore = Schemas["Restore"];
  type Ring = Schemas["Overview"];
  type RingNode = Schemas["NodeStatus"];
  type Role = Member["role"];
  type Rule = Schemas["Rule"];
  type Scope = Exclude<Schemas["NewKey"]["scopes"][number], "edge">;
  type Side = Schemas["Side"];
  type Stats = Schemas["Stats"];
  type Tag = Schemas["Tag"];
  type TagChange = Schemas["TagChange"];
  type TagEdited = Schemas["TagEdited"];
  type TagMove = Schemas["TagMove"];
  type Tags = Schemas["Tags"];
  type Trial = Schemas["Trial"];
  type TrialResult = Schemas["TrialResult"];
  type UnlistedLink = Schemas["UnlistedLink"];
  type Upload = Schemas["Upload"];
  type Usage = Schemas["Usage"];
  type WarmEdge = Schemas["WarmEdge"];
  type Warming = Schemas["Warming"];
  type Webhook = Schemas["Webhook"];
  type WebhookEdit = Schemas["WebhookEdit"];
  type Webhooks = Schemas["Webhooks"];
  type When = Schemas["When"];
  type Workspace = Schemas["Workspace"];
  type Workspaces = Schemas["Workspaces"];
  /** A session. What the API leaves out is empty here, such as a person's keyId. */
  type Session = { [Field in keyof Schemas["Session"]]-?: NonNullable<Schemas["Session"][Field]> };
}
