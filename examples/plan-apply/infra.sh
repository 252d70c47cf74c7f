# Stands in for Terraform. It writes only to .build/plan-apply.
set -eu
mkdir -p .build/plan-apply
cd .build/plan-apply

case $1 in
  init)
    touch providers
    ;;
  plan)
    echo "+ create server web-$$" > plan
    echo "text=$(cat plan)" >> "$GITHUB_OUTPUT"
    ;;
  apply)
    test -e providers
    tee -a applied < plan
    ;;
esac
