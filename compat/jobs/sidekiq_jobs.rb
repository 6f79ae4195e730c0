# frozen_string_literal: true

# Drives Sidekiq. See check.py for the arguments. The server that it starts loads this file too.
require 'rbconfig'
require 'securerandom'
require 'sidekiq'

abort "this is Sidekiq #{Sidekiq::VERSION}" unless Sidekiq::VERSION.start_with?(ENV.fetch('SIDEKIQ_VERSION', ''))
KEEPS_METRICS = Sidekiq::VERSION.to_i >= 7
require 'sidekiq/metrics/query' if KEEPS_METRICS
Redis.silence_deprecations = true unless KEEPS_METRICS
$stdout.sync = true
DELAY_SECONDS = 2
MAX_JOBS = 50_000

# Notes the time of each run under a key, and fails as often as it is told to.
class Attempt
  include Sidekiq::Worker

  def perform(key, failures)
    runs = Sidekiq.redis { |redis| redis.rpush(key, Time.now.to_f) }
    raise 'this attempt is meant to fail' if runs <= failures
  end

  sidekiq_retry_in { 1 } # Sidekiq adds up to 10 s of jitter.
end

# Prints its number.
class Report
  include Sidekiq::Worker

  def perform(number)
    print "#{number}\n"
  end
end

# Prints its argument.
class Echo
  include Sidekiq::Worker

  def perform(data)
    print "job #{JSON.generate(data)}\n"
  end
end

def start_server(queue, threads = 2)
  spawn(RbConfig.ruby, '-rsidekiq/cli', '-e', 'cli = Sidekiq::CLI.instance; cli.parse; cli.run', '--',
        '-r', File.expand_path(__FILE__), '-q', queue, '-c', threads.to_s)
end

def run_times(queue)
  Sidekiq.redis { |redis| %w[plain flaky delayed].map { |kind| redis.lrange("#{queue}:#{kind}", 0, -1) } }
end

def enqueue_one_of_each(queue)
  Attempt.set(queue:).perform_async("#{queue}:plain", 0)
  Attempt.set(queue:).perform_async("#{queue}:flaky", 1)
  Attempt.set(queue:).perform_in(DELAY_SECONDS, "#{queue}:delayed", 0)
end

def basics
  queue = "jobs-#{SecureRandom.hex(8)}"
  due = Time.now.to_f + DELAY_SECONDS
  enqueue_one_of_each(queue)
  start_server(queue)
  sleep 0.1 until run_times(queue).map(&:size) == [1, 2, 1]
  abort 'the delayed job ran early' if Float(run_times(queue).dig(2, 0)) < due
  await_metrics if KEEPS_METRICS
end

# The server adds to them with each heartbeat. Of the four runs one failed, and the histogram counts the others.
def await_metrics
  loop do
    metrics = Sidekiq::Metrics::Query.new.for_job('Attempt', minutes: 3).job_results['Attempt']
    break if [metrics.totals['p'], metrics.totals['f'], metrics.hist.values.flatten.sum] == [4, 1, 3]

    sleep 0.2
  end
end

def enqueue
  MAX_JOBS.times do |number|
    (number % 10).zero? ? Report.perform_in(1, number) : Report.perform_async(number)
    print "#{number}\n"
  end
end

def work
  Process.wait(start_server('default'))
end

def linked
  Process.wait(start_server("linked#{Sidekiq::VERSION.to_i}", 1))
end

if Sidekiq.server?
  (KEEPS_METRICS ? Sidekiq.default_configuration : Sidekiq.options)[:poll_interval_average] = 0.5
  Sidekiq.logger.level = Logger::ERROR
else
  ENV['REDIS_URL'] = "redis://127.0.0.1:#{Integer(ARGV.fetch(0))}/0"
  send(ARGV.fetch(1))
end
