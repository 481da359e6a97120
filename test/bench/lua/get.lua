-- Makes one API call over and over. Arguments: the API key, the path.

local call

function init(args)
  call = wrk.format("GET", args[2], { ["Authorization"] = "Bearer " .. args[1] })
end

function request()
  return call
end

function response(status, _, body)
  if status ~= 200 then
    reject(status, body)
  end
end
