# Players for Artillery. Each plays one match to its end, and checks the result:
#   artillery run --target ws://127.0.0.1:7878 --variables '{"preset": "classic"}' bench/artillery/play.yml
config:
  target: ws://127.0.0.1:7878
  processor: ./player.mjs
  phases:
    - duration: 2
      arrivalCount: 8
  variables:
    preset: classic
  plugins:
    ensure:
      conditions:
        - expression: paintwar.results == vusers.created
scenarios:
  - name: play
    engine: ws
    flow:
      - connect: "{{ target }}/v1/ws"
      - function: play
