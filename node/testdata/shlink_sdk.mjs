// Drives an empty server with Shlink's SDK, and throws at the first wrong answer: node shlink_sdk.mjs PACKAGE_FOLDER URL KEY

import assert from "node:assert/strict";
import { pathToFileURL } from "node:url";

const [folder, baseUrl, apiKey] = process.argv.slice(2);
/** @param {string} file */
const load = (file) => import(pathToFileURL(`${folder}/node_modules/@shlinkio/shlink-js-sdk/dist/${file}`).href);
const { ShlinkApiClient } = await load("index.js");
const { NodeHttpClient } = await load("node.js");
const { ErrorType } = await load("api-contract.js");
const shlink = new ShlinkApiClient(new NodeHttpClient(), { baseUrl, apiKey });

assert.equal((await shlink.health()).status, "pass");
const stranger = new ShlinkApiClient(new NodeHttpClient(), { baseUrl, apiKey: "wrong" });
await assert.rejects(stranger.listShortUrls(), { type: ErrorType.INVALID_API_KEY, status: 401 });

const longUrl = "https://example.com/page";
const meta = { validSince: "2027-01-01T00:00:00+00:00", validUntil: "2030-01-01T00:00:00+00:00", maxVisits: 5 };
const request = { longUrl, customSlug: "sale", title: "Sale", tags: ["Spring Sale", "mail"], ...meta };
const sale = await shlink.createShortUrl(request);
assert.deepEqual(sale, {
  shortCode: "sale", shortUrl: "https://short.test/sale", domain: null, longUrl, title: "Sale", tags: ["spring-sale", "mail"], meta,
  dateCreated: sale.dateCreated, visitsSummary: { total: 0, nonBots: 0, bots: 0 },
  crawlable: false, forwardQuery: true, hasRedirectRules: false,
});
assert.deepEqual(await shlink.getShortUrl(sale), sale);
assert.deepEqual(await shlink.createShortUrl({ ...request, findIfExists: true }), sale);
await assert.rejects(shlink.createShortUrl(request), { type: ErrorType.INVALID_SLUG, status: 400, customSlug: "sale" });
await assert.rejects(shlink.createShortUrl({ longUrl: "" }), { type: ErrorType.INVALID_ARGUMENT, invalidElements: ["longUrl"] });

const edited = await shlink.updateShortUrl(sale, { title: null, maxVisits: null, forwardQuery: false, crawlable: false });
assert.deepEqual(edited, { ...sale, title: null, forwardQuery: false, meta: { ...meta, maxVisits: null } });

const rule = { longUrl: "https://example.com/app", conditions: [{ type: "device", matchKey: null, matchValue: "ios" }] };
const rules = { defaultLongUrl: longUrl, redirectRules: [{ ...rule, priority: 1 }] };
assert.deepEqual(await shlink.setShortUrlRedirectRules(sale, { redirectRules: [rule] }), rules);
assert.deepEqual(await shlink.getShortUrlRedirectRules(sale), rules);

const other = await shlink.createShortUrl({ longUrl, tags: ["mail"] });
const page = await shlink.listShortUrls({ tags: ["mail"], itemsPerPage: 1, page: "2", orderBy: { field: "dateCreated", dir: "ASC" } });
assert.deepEqual(page, {
  data: [other], pagination: { currentPage: 2, pagesCount: 2, itemsPerPage: 1, itemsInCurrentPage: 1, totalItems: 2 },
});

await assert.rejects(shlink.editTag({ oldName: "mail", newName: "spring-sale" }), { type: ErrorType.TAG_CONFLICT, status: 409 });
await assert.rejects(shlink.editTag({ oldName: "post", newName: "news" }), { type: ErrorType.TAG_NOT_FOUND, tag: "post" });
await shlink.editTag({ oldName: "mail", newName: "news" });
assert.deepEqual((await shlink.listTags()).data, ["news", "spring-sale"]);
await shlink.deleteTags(["spring-sale"]);
assert.deepEqual((await shlink.tagsStats()).data, [{ tag: "news", shortUrlsCount: 2, visitsSummary: sale.visitsSummary }]);

const notFound = "https://example.com/404";
const redirects = { baseUrlRedirect: longUrl, regular404Redirect: notFound, invalidShortUrlRedirect: notFound };
assert.deepEqual(await shlink.editDomainRedirects({ domain: "short.test", ...redirects }), redirects);
assert.deepEqual((await shlink.listDomains()).data, [{ domain: "short.test", isDefault: true, redirects }]);

assert.deepEqual((await shlink.getVisitsOverview()).nonOrphanVisits, sale.visitsSummary);
for (const call of [
  () => shlink.getShortUrlVisits(sale), () => shlink.getTagVisits("news"), () => shlink.getDomainVisits("DEFAULT"),
  () => shlink.getOrphanVisits(), () => shlink.getNonOrphanVisits(), () => shlink.deleteShortUrlVisits(sale),
  () => shlink.deleteOrphanVisits(),
]) {
  await assert.rejects(call, { status: 501, detail: /keep/ });
}
await assert.rejects(shlink.mercureInfo(), { type: ErrorType.MERCURE_NOT_CONFIGURED, status: 501 });

await shlink.deleteShortUrl(other);
await assert.rejects(shlink.getShortUrl(other), { type: ErrorType.INVALID_SHORTCODE, status: 404, shortCode: other.shortCode });
await assert.rejects(shlink.deleteShortUrl(other), { type: ErrorType.INVALID_SHORTCODE });
