-- Opens the codes of a file in order, round and round. Arguments: the file.
-- With no response function, wrk counts error statuses and copies no headers.

local requests, count, at = {}, 0, 0

function init(args)
  local before, after = visit_parts()
  local by_code = {}
  for code in io.lines(args[1]) do
    by_code[code] = by_code[code] or before .. code .. after
    count = count + 1
    requests[count] = by_code[code]
  end
end

function request()
  at = at % count + 1
  return requests[at]
end
