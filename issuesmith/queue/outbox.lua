-- The outbox's operations; see outbox.py. Each is atomic and uses Redis's clock.
-- Returns JSON: the operation's result, and the messages that the caller must publish.
local prefix, operation, args = ARGV[1], ARGV[2], cjson.decode(ARGV[3])
local clock = redis.call('TIME')
local now = clock[1] * 1000 + math.floor(clock[2] / 1000)
local due_key, dead_letter_key = prefix .. 'due', prefix .. 'aside'
local messages = {}

local function build_key(kind, name) return prefix .. kind .. ':' .. name end

local function load_job(id)
  local fields, job = redis.call('HGETALL', build_key('job', id)), {id = id}
  for i = 1, #fields, 2 do job[fields[i]] = fields[i + 1] end
  return job
end

local function set_fields(job, ...) redis.call('HSET', build_key('job', job.id), ...) end

local function mark_queued(job)
  set_fields(job, 'state', 'queued', 'queue', job.queue, 'sent', now)
  redis.call('ZADD', due_key, now + args.lease, job.id)
  messages[#messages + 1] = {job.id, job.queue, tonumber(job.priority), now}
end

-- Queues are ordered by priority, then by send time. A message was consumed if a worker has
-- since received one that comes after it in that order.
local function is_message_consumed(job)
  local position = args.positions[job.queue]
  local priority, sent = tonumber(job.priority), tonumber(job.sent)
  if not position or sent >= now - position.age_ms then return false end
  return priority < position.priority or (priority == position.priority and sent < position.sent_ms)
end

-- Each doubling of an installation's backlog lowers its next job's priority by one.
local function enqueue_job(job)
  redis.call('SADD', job.backlog, job.id)
  local _, bit_count = math.frexp(redis.call('SCARD', job.backlog))
  local demoted = math.min(job.best_priority + bit_count - 1, args.background_priority - 1)
  job.priority = math.max(tonumber(job.best_priority), demoted)
  set_fields(job, 'priority', job.priority, 'accepted', now, 'strikes', 0, 'outages', 0,
    'reason', '')
  mark_queued(job)
end

local function release_lock(job)
  if redis.call('GET', job.lock) == job.id then redis.call('DEL', job.lock) end
end

local function unschedule_job(job)
  release_lock(job)
  redis.call('ZREM', due_key, job.id)
  redis.call('SREM', job.backlog, job.id)
end

local function delete_job(job)
  unschedule_job(job)
  redis.call('ZREM', dead_letter_key, job.id)
  redis.call('DEL', build_key('job', job.id), build_key('draft', job.id))
end

local function requeue_dead_letter(job)
  if job.state ~= 'aside' then return false end
  redis.call('ZREM', dead_letter_key, job.id)
  redis.call('PERSIST', build_key('job', job.id))
  enqueue_job(job)
  return true
end

local function extend_lease(job)
  redis.call('SET', job.lock, job.id, 'PX', args.lease)
  redis.call('ZADD', due_key, now + args.lease, job.id)
end

local function delay_job(job, delay)
  set_fields(job, 'state', 'waiting', 'queue', job.queue)
  redis.call('ZADD', due_key, now + delay, job.id)
end

local function accept_job(new_job)
  local job = load_job(new_job.id)
  if job.state then return requeue_dead_letter(job) end
  if redis.call('EXISTS', build_key('done', job.id)) == 1 then return false end
  set_fields(job, 'message', new_job.message, 'best_priority', new_job.best_priority,
    'backlog', new_job.backlog, 'lock', build_key('lock', new_job.lock_name))
  enqueue_job(new_job)
  return true
end

local operations = {}

-- Queue a dead-lettered job, or end a waiting job's delay.
function operations.retry(job)
  if job.state ~= 'waiting' then return requeue_dead_letter(job) end
  -- A job that kept its lock may have a write in flight for the first third of the lease.
  local holds_lock = redis.call('GET', job.lock) == job.id
  local delay = holds_lock and math.ceil(redis.call('PTTL', job.lock) - args.lease * 2 / 3) or 0
  if delay > 0 then redis.call('ZADD', due_key, now + delay, job.id) else mark_queued(job) end
  return true
end

function operations.accept()
  local results = {}
  for i, new_job in ipairs(args.jobs) do results[i] = accept_job(new_job) end
  return results
end

function operations.defer(job)
  if job.state ~= 'queued' then return false end
  if job.strikes + job.outages == 0 then set_fields(job, 'reason', '') end
  delay_job(job, args.delay)
  return false
end

function operations.claim(job)
  if job.state ~= 'queued' or job.queue ~= args.queue then return false end
  if (redis.call('GET', job.lock) or job.id) ~= job.id then return operations.defer(job) end
  set_fields(job, 'state', 'running', 'holder', args.holder)
  extend_lease(job)
  return load_job(job.id)
end

function operations.drop(job)
  if not job.state then return false end
  delete_job(job)
  return true
end

function operations.read()
  local jobs = {}
  for _, id in ipairs(args.ids) do
    local job = load_job(id)
    if job.state == 'waiting' then
      job.next_attempt_ms = redis.call('ZSCORE', due_key, id) or nil
    end
    if job.state then jobs[#jobs + 1] = job end
  end
  return jobs
end

function operations.apply_to_each()
  local results = {}
  for i, id in ipairs(args.ids) do results[i] = operations[args.action](load_job(id)) end
  return results
end

function operations.requeue_due()
  local ids = redis.call('ZRANGEBYSCORE', due_key, '-inf', now, 'LIMIT', 0, args.limit)
  for _, id in ipairs(ids) do
    local job = load_job(id)
    if not job.state then
      redis.call('ZREM', due_key, id)
    elseif job.state == 'queued' and not is_message_consumed(job) then
      redis.call('ZADD', due_key, now + args.lease, id)
    else
      if job.state == 'running' then
        set_fields(job, 'strikes', job.strikes + 1, 'reason', args.crash_reason)
      end
      mark_queued(job)
    end
  end
  return #ids
end

function operations.pause()
  -- Past maxmemory, Redis refuses SET in a script unless another write precedes it.
  redis.call('DEL', prefix .. 'paused')
  redis.call('SET', prefix .. 'paused', 1)
  return true
end

-- Only the worker that holds the job's lease may run these.
local leased_operations = {renew = extend_lease}

function leased_operations.finish(job)
  delete_job(job)
  if args.ttl > 0 then redis.call('SET', build_key('done', job.id), 1, 'EX', args.ttl) end
end

function leased_operations.reschedule(job)
  job.queue = args.queue
  set_fields(job, 'reason', args.reason, 'strikes', args.strikes, 'outages', args.outages)
  if args.keep_lock then extend_lease(job) else release_lock(job) end
  if args.delay > 0 then delay_job(job, args.delay) else mark_queued(job) end
end

function leased_operations.dead_letter(job)
  unschedule_job(job)
  set_fields(job, 'state', 'aside', 'reason', args.reason)
  redis.call('ZREMRANGEBYSCORE', dead_letter_key, '-inf', now - args.ttl * 1000)
  redis.call('ZADD', dead_letter_key, now, job.id)
  redis.call('EXPIRE', dead_letter_key, args.ttl)
  redis.call('EXPIRE', build_key('job', job.id), args.ttl)
end

local function run_operation(job)
  if operations[operation] then return operations[operation](job) end
  if job.state ~= 'running' or job.holder ~= args.holder then return false end
  leased_operations[operation](job)
  return true
end

local result = run_operation(args.id and load_job(args.id))
return cjson.encode({result, messages})
