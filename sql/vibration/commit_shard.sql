insert into raw.extracted by name
select
    source_key,
    signal_id,
    problem
from shard;

insert into raw.signals by name
select shard.* exclude (source_key, problem, is_first)
from shard
anti join raw.signals as stored on shard.signal_id = stored.signal_id
where shard.is_first and shard.signal_id is not null;
