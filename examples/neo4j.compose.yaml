# A Neo4j server for the allusion graph, reachable from this machine only. Set NEO4J_PASSWORD in .env, then:
#   docker compose --env-file .env -f examples/neo4j.compose.yaml up -d --wait
services:
  neo4j:
    image: neo4j:5.26-community
    ports:
      - "127.0.0.1:7687:7687"
      - "127.0.0.1:7474:7474"
    environment:
      NEO4J_AUTH: "neo4j/${NEO4J_PASSWORD:?set NEO4J_PASSWORD to at least 8 characters}"
      NEO4J_dbms_usage__report_enabled: "false"
    healthcheck:
      test: ["CMD", "wget", "--quiet", "--spider", "http://localhost:7474"]
      interval: 5s
      retries: 30
    volumes:
      - neo4j-data:/data

volumes:
  neo4j-data:
