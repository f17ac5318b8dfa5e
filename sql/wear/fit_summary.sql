-- Table 2 of Webb et al. 2020.
insert into wear_model_fit_summary by name
select
    rates.statistic,
    rates.basis,
    rates.unit,
    count(rates.rate) as n_belts,
    avg(rates.rate) as rate_mean,
    avg(rates.r2) as r2_mean,
    stddev_samp(rates.r2) as r2_sd,
    avg(rates.std_err) as std_err_mean
from marts.wear_rates as rates
semi join marts.wear_model_table as modelled on rates.belt_id = modelled.belt_id
group by all
order by all
