-- Opens the codes of a file in order, round and round, as the visitors of another
-- file: each line has a User-Agent, Referer, Accept-Language and X-Forwarded-For between tabs.
-- Arguments: the two files, and optionally the value of a Connection header.
-- With no response function, wrk counts error statuses and copies no headers.

local requests, count, at = {}, 0, 0

function init(args)
  local tails = {}
  for line in io.lines(args[2]) do
    local values = { line:match("^(.*)\t(.*)\t(.*)\t(.*)$") }
    local headers = { ["Connection"] = args[3] }
    for i, name in ipairs({ "User-Agent", "Referer", "Accept-Language", "X-Forwarded-For" }) do
      headers[name] = values[i] ~= "" and values[i] or nil
    end
    tails[#tails + 1] = wrk.format("GET", "/CODE", headers):match("CODE(.*)$")
  end
  for code in io.lines(args[1]) do
    count = count + 1
    requests[count] = "GET /" .. code .. tails[count % #tails + 1]
  end
end

function request()
  at = at % count + 1
  return requests[at]
end
