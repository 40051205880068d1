schema: 1
metrics:
  own.bytes_per_thread:
    title: DRAM bytes per thread
    unit: byte
    equivalent: true
    first_supported:
      - dram.bytes / launch__thread_count
      - (dram.bytes_read + dram.bytes_written) / launch__thread_count
  work.per_thread: {value: work.instructions / launch__thread_count}
