-- Which belts does each shutdown change, and what is the risk of putting one off?
select
    shutdown_date,
    shutdown,
    conveyor_id,
    round(100 * risk_at_shutdown) as risk_pct,
    deferred_shutdown_date,
    round(100 * risk_if_deferred) as risk_if_deferred_pct
from replacement_plan
where shutdown_date is not null
order by shutdown_date asc, risk_at_shutdown desc, belt_id asc
