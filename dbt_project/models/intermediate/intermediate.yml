models:
  - name: int_routes
    description: One row per route in the log and conveyor on it.

  - name: int_kept_movements
    description: One row per kept movement over any conveyor. Fines are NULL without a product.

  - name: int_conveyor_days
    description: One row per conveyor and day on which a kept movement starts.

  - name: int_log_days
    description: One row per day on which a kept movement starts anywhere on site.

  - name: int_surveys
    description: >
      One row per standing survey, with its belt when new and any fault of the whole survey.

  - name: int_readings
    description: One row per standing reading, as top cover, with why it is left out, if it is.

  - name: int_test_tonnage
    description: One row per belt and test date, with all that the conveyor had carried by then.

  - name: int_fits
    description: >
      One row per belt, basis and position with enough tests for a line. A NULL position is the fit
      of the mean.

  - name: int_belts
    description: One row per belt that is surveyed or listed, with whether it is still in service.
