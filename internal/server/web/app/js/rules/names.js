// What people call the countries, languages, systems and devices that a rule can name.

/** The codes that the server takes. A browser can name a country, but cannot list them. */
const COUNTRY_CODES = `
  AD AE AF AG AI AL AM AO AQ AR AS AT AU AW AX AZ BA BB BD BE BF BG BH BI BJ BL BM BN BO BQ BR BS BT BV BW BY BZ CA CC CD CF CG
  CH CI CK CL CM CN CO CR CU CV CW CX CY CZ DE DJ DK DM DO DZ EC EE EG EH ER ES ET FI FJ FK FM FO FR GA GB GD GE GF GG GH GI GL
  GM GN GP GQ GR GS GT GU GW GY HK HM HN HR HT HU ID IE IL IM IN IO IQ IR IS IT JE JM JO JP KE KG KH KI KM KN KP KR KW KY KZ LA
  LB LC LI LK LR LS LT LU LV LY MA MC MD ME MF MG MH MK ML MM MN MO MP MQ MR MS MT MU MV MW MX MY MZ NA NC NE NF NG NI NL NO NP
  NR NU NZ OM PA PE PF PG PH PK PL PM PN PR PS PT PW PY QA RE RO RS RU RW SA SB SC SD SE SG SH SI SJ SK SL SM SN SO SR SS ST SV
  SX SY SZ TC TD TF TG TH TJ TK TL TM TN TO TR TT TV TW TZ UA UG UM US UY UZ VA VC VE VG VI VN VU WF WS XK YE YT ZA ZM ZW
`.trim().split(/\s+/);

/** @type {Record<string, string>} */
const OTHER_NAMES = { AE: "UAE", CI: "Ivory Coast", CZ: "Czech Republic", GB: "UK Great Britain", NL: "Holland", TR: "Turkey", US: "USA" };

export const EU = "AT BE BG CY CZ DE DK EE ES FI FR GR HR HU IE IT LT LU LV MT NL PL PT RO SE SI SK".split(" ");

/** @type {Suggestion[]} */
export const COUNTRY_GROUPS = [
  { label: "European Union", values: EU, keywords: "EU" },
  { label: "German-speaking", values: ["AT", "CH", "DE", "LI"], keywords: "DACH" },
  { label: "North America", values: ["CA", "MX", "US"] },
  { label: "Nordics", values: ["DK", "FI", "IS", "NO", "SE"] },
  { label: "Benelux", values: ["BE", "LU", "NL"] },
];

export const SYSTEMS = {
  ios: "iOS (iPhone, iPad)", android: "Android", windows: "Windows", macos: "macOS", linux: "Linux", chromeos: "ChromeOS",
};

export const DEVICES = { mobile: "Phone", tablet: "Tablet", desktop: "Computer", tv: "TV" };

/** Offered beside the languages that have a code of two letters. Any other can be typed as its code. */
const MORE_LANGUAGES = "de-AT de-CH en-AU en-CA en-GB en-US es-419 es-ES es-MX fil fr-CA fr-CH nl-BE pt-BR pt-PT zh-CN zh-HK zh-TW";

const regionNames = new Intl.DisplayNames(["en"], { type: "region" });
const languageNames = new Intl.DisplayNames(["en"], { type: "language", languageDisplay: "standard", fallback: "none" });

/** @param {string} code */
export const countryName = (code) => regionNames.of(code) ?? code;

/**
 * A tag that the browser cannot name stands for itself.
 * @param {string} tag
 */
export function languageName(tag) {
  try {
    return languageNames.of(tag) ?? tag;
  } catch {
    return tag; // The API takes tags that Intl refuses, such as x-private.
  }
}

/** @type {(a: Suggestion, b: Suggestion) => number} */
const byLabel = (a, b) => a.label.localeCompare(b.label, "en");

/** @returns {Suggestion[]} */
export const countries = () =>
  COUNTRY_CODES.map((code) => ({ label: countryName(code), values: [code], keywords: OTHER_NAMES[code] })).sort(byLabel);

/**
 * @param {string[]} [more] tags to offer too
 * @returns {Suggestion[]}
 */
export function languages(more = []) {
  const letters = [..."abcdefghijklmnopqrstuvwxyz"];
  const pairs = letters.flatMap((first) => letters.map((second) => first + second));
  // A withdrawn code, such as iw, has the name of the one that replaced it.
  const current = pairs.filter((tag) => languageName(tag) !== tag && Intl.getCanonicalLocales(tag)[0] === tag);
  const tags = new Set([...current, ...MORE_LANGUAGES.split(" "), ...more]);
  return [...tags].map((tag) => ({ label: languageName(tag), values: [tag] })).sort(byLabel);
}

/**
 * The language whose tag this is, if it is one.
 * @type {(text: string) => Suggestion | undefined}
 */
export function languageTagged(text) {
  if (languageName(text) === text) return undefined;
  const [tag] = Intl.getCanonicalLocales(text);
  return { label: languageName(tag), values: [tag] };
}
