-- Put before every script. Work per request is kept small: a slow client
-- leaves the server idle between requests, which raises its cost for each.

-- Returns the text before and after the code in a browser's request.
local function visit_parts()
  return wrk.format("GET", "/CODE", {
    ["User-Agent"] = "Mozilla/5.0 (Windows NT 10.0; Win64; x64) AppleWebKit/537.36 "
      .. "(KHTML, like Gecko) Chrome/140.0.0.0 Safari/537.36",
    ["Referer"] = "https://news.example.org/articles/todays-offers",
  }):match("^(.-)CODE(.*)$")
end

-- Returns a function that gives {"longUrl":…} with a new destination each time.
local function new_links(destination_format)
  local format, count = '{"longUrl":"' .. destination_format .. '"}', 0
  return function()
    count = count + 1
    return format:format(count, math.random(0, 2 ^ 28 - 1), math.random(0, 2 ^ 28 - 1))
  end
end

-- Returns the head of a POST, which fits every body as long as this one.
local function post_head(path, key, body)
  local headers = { ["Authorization"] = "Bearer " .. key, ["Content-Type"] = "application/json" }
  return wrk.format("POST", path, headers, body):sub(1, -#body - 1)
end

wrong, limited, unavailable = 0, 0, 0 -- Global, so that done can read them from the thread.

local function reject(status, body)
  if wrong == 0 then
    io.stderr:write("first wrong answer: ", status, " ", body:sub(1, 300), "\n")
  end
  wrong = wrong + 1
  if status == 429 then
    limited = limited + 1
  elseif status == 503 then
    unavailable = unavailable + 1
  end
end

-- The response function of a script that makes one link a request. A 200 would be a reused link, which costs no write.
local function expect_created(status, _, body)
  if status ~= 201 then
    reject(status, body)
  end
end

local worker

function setup(thread)
  worker = thread
end

function done(summary, latency)
  local e = summary.errors
  print(('result: {"requests":%d,"microseconds":%d,"p99":%d,"failed":%d,"wrong":%d,"limited":%d,"unavailable":%d}'):format(
    summary.requests, summary.duration, latency:percentile(99),
    e.connect + e.read + e.write + e.status + e.timeout, worker:get("wrong"), worker:get("limited"), worker:get("unavailable")))
end
